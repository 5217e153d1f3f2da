import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { compareVersions, OLDEST_RELEASE } from '../../catalog/releases';
import { messageOf, TestkitError } from '../../common/errors';
import { checkOptions } from '../../common/options';

/** The key in a project's package.json that holds its settings. */
export const SETTINGS_KEY = 'nifi-testkit';
/** The value of `nifiVersion` that leaves the choice to each flow. */
export const AUTO = 'auto';

export function readPackageJson(path: string): Record<string, unknown> {
  try {
    return { ...(JSON.parse(new TextDecoder().decode(readFileSync(path))) as object) };
  } catch (cause) {
    throw new TestkitError('BAD_ARGUMENT', `${path} is not JSON: ${messageOf(cause)}`, { cause });
  }
}

/** The version of NiFi that the nearest package.json sets, if it sets one. */
export function projectNifiVersion(folder = process.cwd()): string | undefined {
  const path = join(folder, 'package.json');
  if (!existsSync(path)) return dirname(folder) === folder ? undefined : projectNifiVersion(dirname(folder));
  const settings = (readPackageJson(path)[SETTINGS_KEY] ?? {}) as { nifiVersion?: unknown };
  checkOptions(`"${SETTINGS_KEY}" in ${path}`, settings, ['nifiVersion']);
  const version = checkedNifiVersion(settings.nifiVersion ?? AUTO, `"nifiVersion" in ${path}`);
  return version === AUTO ? undefined : version;
}

/** `source` says where the value came from. */
export function checkedNifiVersion(value: unknown, source: string): string {
  const text = typeof value === 'string' ? value.trim() : '';
  if (text.toLowerCase() === AUTO) return AUTO;
  if (/^\d+\.\d/.test(text) && compareVersions(text, OLDEST_RELEASE) >= 0) return text;
  throw new TestkitError(
    'BAD_ARGUMENT',
    `${source} must be "${AUTO}" or a version of NiFi from "${OLDEST_RELEASE}" on, not ${JSON.stringify(value)}.`,
  );
}
