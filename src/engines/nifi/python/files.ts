import { posix } from 'node:path';
import { TestkitError } from '../../../common/errors';
import type { FlowProblem } from '../../../flow/problems';
import type { EngineContainer } from '../../driver';
import type { Attachment } from '../../engine';
import type { AgentChannel } from '../agent/channel';
import { PROPERTIES_FILE, PYTHON_FOLDERS } from '../launch';
import { CHUNK_BYTES } from '../watch/journal';

const { sources, wheels, environments, template } = PYTHON_FOLDERS;
const PYTHON = `"$(sed -n 's/^nifi.python.command=//p' ${PROPERTIES_FILE})"`;

/** Parses the files that NiFi parses, in its way. NiFi itself only logs an error, and leaves the processor out. */
const INSPECT = `import ast, glob, json, os, platform, sys
errors = []
for folder in sys.argv[1:]:
    packages = [os.path.dirname(each) for each in glob.glob(folder + '/*/__init__.py')]
    for path in sorted(path for each in [folder, *packages] for path in glob.glob(glob.escape(each) + '/*.py')):
        try:
            with open(path) as file: ast.parse(file.read())
        except SyntaxError as error: errors.append([path, error.lineno, 'SyntaxError: ' + error.msg])
        except ValueError as error: errors.append([path, None, str(error)])
print(json.dumps({'errors': errors, 'version': '%d.%d' % sys.version_info[:2], 'machine': platform.machine()}))`;

/** What the image's Python says of itself and of the processors' code. */
export interface Inspection {
  readonly errors: readonly (readonly [path: string, line: number | null, message: string])[];
  readonly version: string;
  readonly machine: string;
}

/** The Python code, wheels and virtual environments in one NiFi's container. */
export class PythonFiles {
  readonly #container: EngineContainer;
  readonly #agent: AgentChannel;
  /** Undefined while the folders are not as a test gave them. */
  #given: readonly Attachment[] | undefined = [];
  readonly #environments = new Set<string>();
  /** By folder, from before any test ran. */
  readonly #fingerprints = new Map<string, string>();

  constructor(container: EngineContainer, agent: AgentChannel) {
    this.#container = container;
    this.#agent = agent;
  }

  has(files: readonly Attachment[]): boolean {
    const isSame = ({ name, content }: Attachment, at: number): boolean =>
      name === files[at]!.name && Buffer.compare(content, files[at]!.content) === 0;
    return this.#given?.length === files.length && this.#given.every(isSame);
  }

  async replaceWith(files: readonly Attachment[]): Promise<void> {
    this.#given = undefined;
    this.#environments.clear();
    this.#fingerprints.clear();
    await this.#shell('rm -rf "$@" && mkdir -p "$@"', sources, wheels, environments);
    let [words, size] = [[] as string[], 0];
    for (const { name, content } of files) {
      const path = name.endsWith('.whl') ? `${wheels}/${posix.basename(name)}` : `${sources}/${name}`;
      // Two folders may have the same wheel.
      if (name.endsWith('.whl') && files.find((each) => each.name.endsWith(posix.basename(name)))!.name !== name)
        continue;
      const bytes = Buffer.from(content.buffer, content.byteOffset, content.length);
      for (let at = 0; at === 0 || at < bytes.length; at += CHUNK_BYTES) {
        words.push(path, bytes.toString('base64url', at, at + CHUNK_BYTES));
        if ((size += words.at(-1)!.length) < CHUNK_BYTES) continue;
        await this.#agent.askWith('AppendFiles', words);
        [words, size] = [[], 0];
      }
    }
    if (words.length > 0) await this.#agent.askWith('AppendFiles', words);
    await this.#note(sources);
    this.#given = files;
  }

  async inspect(): Promise<Inspection> {
    return JSON.parse(await this.#shell(`${PYTHON} -c "$@"`, INSPECT, sources, 'python_extensions')) as Inspection;
  }

  /** NiFi takes seconds to make a virtual environment for each type, and all are alike, so each gets a copy of one. */
  async makeEnvironments(types: readonly (readonly [name: string, version: string])[]): Promise<void> {
    const wanted = [...new Set(types.map((type) => type.join('/')))].filter((each) => !this.#environments.has(each));
    if (wanted.length === 0) return;
    const script = `made=${template}/env-creation-complete.txt
      [ -f $made ] || { ${PYTHON} -m venv ${template} >&2 && touch $made; } || exit
      for each; do [ -e "$each" ] || { mkdir -p "$each" && cp -al ${template}/. "$each"; } || exit; done`;
    await this.#shell(script, ...wanted.map((each) => `${environments}/${each}`));
    for (const each of wanted) this.#environments.add(each);
    this.#fingerprints.delete(environments);
  }

  /** Call this once NiFi has installed a flow's dependencies. */
  async noteEnvironments(): Promise<void> {
    if (!this.#fingerprints.has(environments)) await this.#note(environments);
  }

  /** After a test: what it has changed is made anew for the next. */
  async forgetChanged(): Promise<void> {
    const hasChanged = async (folder: string): Promise<boolean> =>
      this.#fingerprints.get(folder) !== (await this.#agent.ask<string>('Fingerprint', folder));
    const [inSources, inEnvironments] = await Promise.all([hasChanged(sources), hasChanged(environments)]);
    if (inSources || inEnvironments) this.#given = undefined;
    // The copies share their files with the template.
    if (inEnvironments && this.#fingerprints.has(environments)) await this.#shell(`rm -rf ${template}`);
  }

  async #note(folder: string): Promise<void> {
    this.#fingerprints.set(folder, await this.#agent.ask<string>('Fingerprint', folder));
  }

  async #shell(script: string, ...words: readonly string[]): Promise<string> {
    const { exitCode, stdout, stderr } = await this.#container.exec(['sh', '-c', script, 'sh', ...words]);
    if (exitCode === 0) return stdout;
    throw new TestkitError('ENGINE_FAILED', `Python could not be set up in NiFi's container: ${stderr.trim()}`);
  }
}

/** Puts the paths of the test's machine in the place of the container's. */
export function withOrigins(text: string, files: readonly Attachment[]): string {
  const placed = new RegExp(`[^\\s"']*${sources.slice(1)}/([^"'\\n]*)`, 'g');
  return text.replace(placed, (whole, name: string) => files.find((each) => each.name === name)?.origin ?? whole);
}

export function syntaxProblems({ errors }: Inspection, files: readonly Attachment[]): FlowProblem[] {
  return errors.map(([path, line, message]) => ({
    component: withOrigins(path, files) + (line === null ? '' : `, line ${line}`),
    explanation: /U\+FEFF|codec can't decode|null bytes/.test(message)
      ? `${message}. NiFi reads Python only as UTF-8 with no byte order mark, so save the file that way`
      : message,
  }));
}
