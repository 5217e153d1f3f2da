import { mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf } from '../../common/errors';
import { privateFolder } from '../../common/private-folder';
import { epochMs } from '../../common/real-time';
import type { CheckFailure } from './failure';
import { logText } from './log-digest';
import type { DeploymentRecord } from './record';

const KEPT_FOLDERS = 20;

/** A failed check with its evidence, which stays in memory until someone knows that it is wanted. */
export interface ExplainedFailure {
  readonly message: string;
  readonly details: CheckFailure;
  readonly records: readonly DeploymentRecord[];
}

/** Gives the line that tells where the evidence is. A full disk must not hide the failure, so it never throws. */
export function saveEvidence({ message, details, records }: ExplainedFailure, makeFolder = temporaryFolder): string {
  try {
    const folder = makeFolder();
    const write = (name: string, content: string | Uint8Array | undefined): void => {
      if (content !== undefined) writeFileSync(join(folder, name), content);
    };
    mkdirSync(folder, { recursive: true });
    write('failure.txt', `${message}\n`);
    write('expected', details.mismatch?.contents?.expected);
    write('received', details.mismatch?.contents?.received);
    for (const { name, config, logs, paths, problems } of records) {
      if (problems.length > 0) continue;
      const stem = name.replace(/[^\w.-]/g, '_');
      write(`${stem}.config.${config?.startsWith('{') ? 'json' : 'yml'}`, config);
      write(`${stem}.log`, logs.map((line) => `${logText(line)}\n`).join(''));
      if (paths.length > 0) write(`${stem}.flowfiles.json`, JSON.stringify(paths, undefined, 2));
    }
    return `Evidence: ${folder}`;
  } catch (error) {
    return `The evidence could not be saved: ${messageOf(error)}`;
  }
}

/** Where no runner tells whether the test went on to fail. Only the newest few are kept. */
function temporaryFolder(): string {
  const { path } = privateFolder(`nifi-testkit-evidence-${process.getuid?.() ?? ''}`);
  for (const old of readdirSync(path)
    .sort()
    .reverse()
    .slice(KEPT_FOLDERS - 1))
    rmSync(join(path, old), { recursive: true, force: true });
  return mkdtempSync(join(path, `${epochMs()}-`));
}
