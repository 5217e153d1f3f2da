import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { basename, dirname, join, relative, resolve, sep } from 'node:path';
import { seeManual } from '../../common/manual';
import { counted } from '../../common/text';
import { MISSING } from '../../flowtest/source';
import { loadFlow } from '../../formats/load';
import { writeNew } from '../../feed/folders';
import { planOf } from './plan';
import { toTypeScript } from './typescript';
import { toYaml } from './yaml';

export const LANGUAGES = {
  yaml: { ending: '.flowtest.yaml', write: toYaml, head: yamlHead, runner: 'npx nifi-testkit test' },
  ts: { ending: '.test.ts', write: toTypeScript, head: () => `// ${seeManual('exportedFlows')}\n`, runner: 'npx jest' },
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
  const { write, head, runner } = LANGUAGES[format];
  const plan = planOf((await loadFlow(path)).toGraph());
  const text = write(plan, pathFrom(output, path));
  await writeNew(output, head(output) + text);
  const blanks = text.split(MISSING).length - 1;
  const next = blanks === 0 ? 'Run' : `Replace ${MISSING} in ${counted(blanks, 'place')}, and then run`;
  console.log(`Wrote ${output}. ${next} it with: ${runner}`);
}

/** Where the package is installed, an editor is shown the schema, so that it completes and checks the keys. */
function yamlHead(output: string): string {
  const folders = createRequire(resolve(output)).resolve.paths('nifi-testkit') ?? [];
  const schema = folders.map((each) => join(each, 'nifi-testkit/dist/flowtest.schema.json')).find(existsSync);
  const hint = schema === undefined ? '' : `# yaml-language-server: $schema=${pathFrom(output, schema)}\n`;
  return `${hint}# ${seeManual('yamlTests')}\n`;
}

function pathFrom(file: string, path: string): string {
  return relative(dirname(file), path).replaceAll(sep, '/');
}

export function testFileOf(flow: string, format: keyof typeof LANGUAGES): string {
  return join(dirname(flow), basename(flow).replace(/(?<=.)\.[^.]+(\.gz)?$/i, '') + LANGUAGES[format].ending);
}
