import { basename, dirname, join, relative, sep } from 'node:path';
import { counted } from '../../common/text';
import { MISSING } from '../../flowtest/source';
import { loadFlow } from '../../formats/load';
import { writeNew } from '../../feed/folders';
import { planOf } from './plan';
import { toTypeScript } from './typescript';
import { toYaml } from './yaml';

export const LANGUAGES = {
  yaml: { ending: '.flowtest.yaml', write: toYaml, runner: 'npx nifi-testkit test' },
  ts: { ending: '.test.ts', write: toTypeScript, runner: 'npx jest' },
} as const;

export interface ScaffoldOptions {
  /** Default: by the ending of `output`, else YAML. */
  readonly format?: keyof typeof LANGUAGES;
  readonly output?: string;
}

/** The command `scaffold`. It writes beside the flow unless told otherwise, and never over a file. */
export async function scaffold(path: string, options: ScaffoldOptions = {}): Promise<void> {
  const { format = /\.[cm]?ts$/i.test(options.output ?? '') ? 'ts' : 'yaml', output = testFileOf(path, format) } =
    options;
  const { write, runner } = LANGUAGES[format];
  const plan = planOf((await loadFlow(path)).toGraph());
  const text = write(plan, relative(dirname(output), path).replaceAll(sep, '/'));
  await writeNew(output, text);
  const blanks = text.split(MISSING).length - 1;
  const next = blanks === 0 ? 'Run' : `Replace ${MISSING} in ${counted(blanks, 'place')}, and then run`;
  console.log(`Wrote ${output}. ${next} it with: ${runner}`);
}

export function testFileOf(flow: string, format: keyof typeof LANGUAGES): string {
  return join(dirname(flow), basename(flow).replace(/(?<=.)\.[^.]+(\.gz)?$/i, '') + LANGUAGES[format].ending);
}
