import { randomUUID } from 'node:crypto';
import { TestkitError } from '../../common/errors';
import type { FlowFileData } from '../../flow/runtime';
import { ON_DEMAND, type EditableFlow } from './editable-flow';
import { UNCLONED_ATTRIBUTES } from './translate/settings';
import type { Step } from './translate/translator';

/** EvaluateJsonPath would take the first four for its own properties, and the rest may not outlast a tap. */
const RESERVED_NAMES = [
  'Destination',
  'Null Value Representation',
  'Path Not Found Behavior',
  'Return Type',
  ...UNCLONED_ATTRIBUTES,
];

/**
 * How FlowFiles from the test reach one component. No processor that every agent has can set an attribute whose name it
 * learns at run time, so an inlet is built for certain names. Once run, it fetches numbered files until one is missing.
 */
export class Inlet {
  readonly id: string;
  readonly targetId: string;
  readonly #folder: string;
  readonly #names = new Map([['filename', 'a0']]);

  constructor(number: number, targetId: string, folder: string) {
    this.id = `~inlet${number}:`;
    this.targetId = targetId;
    this.#folder = `${folder}/inlet${number}`;
  }

  /** The processor that hands FlowFiles to the target. */
  get lastId(): string {
    return `${this.id}name`;
  }

  knows(flowFiles: readonly FlowFileData[]): boolean {
    return namesIn(flowFiles).every((name) => this.#names.has(name));
  }

  learn(flowFiles: readonly FlowFileData[]): void {
    for (const name of namesIn(flowFiles)) if (!this.#names.has(name)) this.#names.set(name, `a${this.#names.size}`);
  }

  /** Returns the id of the connection to the target. */
  addTo(editable: EditableFlow): string {
    const add = (role: string, step: Step, ...autoTerminated: string[]): string =>
      editable.add(this.id + role, step, { autoTerminated });
    const naming = (role: string, filename: string): string =>
      add(role, { type: 'UpdateAttribute', properties: { filename } });
    const fetching = (file: string): Step => ({
      type: 'FetchFile',
      properties: { 'File to Fetch': `${this.#folder}/${file}`, 'Log level when file not found': 'OFF' },
    });
    const paths = Object.fromEntries([...this.#names].map(([name, key]) => [name, `$.${key}`]));
    const description = add('description', fetching('${filename}.json'), 'not.found');
    const attributes = add('attributes', {
      type: 'EvaluateJsonPath',
      properties: { ...paths, 'Path Not Found Behavior': 'skip' },
    });
    const content = add('content', fetching("${filename:substringBefore('/')}"));

    editable.add(this.id, { type: 'GenerateFlowFile', properties: { 'File Size': '0 B' } }, ON_DEMAND);
    editable.chain(this.id, naming('first', '0'), description, naming('next', '${filename:plus(1)}'), description);
    editable.chain(description, attributes);
    editable.link(attributes, 'matched', content);
    return editable.chain(content, naming('name', "${filename:substringAfter('/')}"), this.targetId).at(-1)!;
  }

  /** What must be on the shared volume when the inlet runs. The `filename` carries each FlowFile's number at first. */
  filesFor(flowFiles: readonly FlowFileData[]): { folder: string; files: [path: string, content: Uint8Array][] } {
    const files = flowFiles.flatMap(({ attributes, content }, index): [string, Uint8Array][] => {
      const values = Object.entries({ ...attributes, filename: `${index}/${attributes['filename'] ?? randomUUID()}` });
      const description = Object.fromEntries(
        values.filter(([name]) => this.#names.has(name)).map(([name, value]) => [this.#names.get(name), value]),
      );
      return [
        [`${this.#folder}/${index}`, content],
        [`${this.#folder}/${index}.json`, Buffer.from(JSON.stringify(description))],
      ];
    });
    return { folder: this.#folder, files };
  }
}

function namesIn(flowFiles: readonly FlowFileData[]): string[] {
  // NiFi too ignores a `uuid` that it is given.
  const names = flowFiles.flatMap(({ attributes }) => Object.keys(attributes)).filter((name) => name !== 'uuid');
  const reserved = names.find((name) => RESERVED_NAMES.includes(name));
  if (reserved === undefined) return names;
  throw new TestkitError(
    'UNSUPPORTED',
    `On MiNiFi C++, a FlowFile that is sent cannot have the attribute "${reserved}".`,
  );
}
