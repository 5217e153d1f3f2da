import { adviceFirst } from '../../common/advice';
import { poll } from '../../common/poll';
import { invalidFlow, type FlowProblem } from '../../flow/problems';
import type { Attachment } from '../engine';
import { STEP_TIMEOUT_MS } from './imported-flow';
import { refusal, type Rest } from './rest';

const NARS = '/controller/nar-manager/nars';

interface NarSummary {
  readonly identifier: string;
  readonly state: string;
  readonly failureMessage?: string;
  readonly dependencyCoordinate?: Readonly<Record<'group' | 'artifact' | 'version', string>>;
}

/** The NARs that tests have given to one NiFi. They stay for as long as each test brings the same ones. */
export class UploadedNars {
  /** File names by NiFi's id. */
  readonly #names = new Map<string, string>();
  /** Undefined after a failure. */
  #installed: readonly Attachment[] | undefined = [];

  has(nars: readonly Attachment[]): boolean {
    const isSame = ({ content }: Attachment, at: number): boolean => Buffer.compare(content, nars[at]!.content) === 0;
    return this.#installed?.length === nars.length && this.#installed.every(isSame);
  }

  async replaceWith(rest: Rest, nars: readonly Attachment[]): Promise<void> {
    this.#installed = undefined;
    for (const id of this.#names.keys()) {
      await rest.call('DELETE', `${NARS}/${id}?force=true`);
      this.#names.delete(id);
    }
    await install(rest, nars, this.#names);
    this.#installed = nars;
  }
}

/** Uploads NARs in any order: one that waits for its parent is installed when the parent comes. */
async function install(rest: Rest, nars: readonly Attachment[], names: Map<string, string>): Promise<void> {
  const problems: FlowProblem[] = [];
  const read = async (id: string): Promise<NarSummary> =>
    (await rest.get<{ narSummary: NarSummary }>(`${NARS}/${id}`)).narSummary;
  for (const { name, content } of nars) {
    try {
      const headers = { 'content-type': 'application/octet-stream', filename: encodeURIComponent(name) };
      const answer = await rest.bytes('POST', `${NARS}/content`, content, headers);
      const { identifier } = (JSON.parse(answer.toString()) as { narSummary: NarSummary }).narSummary;
      names.set(identifier, name);
      await poll(
        async () => !/waiting|installing/i.test((await read(identifier)).state),
        STEP_TIMEOUT_MS,
        () => `NiFi did not finish installing ${name}.`,
      );
    } catch (error) {
      const answer = refusal(error, 400, 409, 500);
      if (answer === undefined) throw error;
      problems.push({ component: name, explanation: `NiFi does not take it for a NAR: ${answer}` });
    }
  }
  for (const [id, component] of names) {
    const { state, failureMessage, dependencyCoordinate: parent } = await read(id);
    if (/^installed$/i.test(state)) continue;
    const missing =
      parent &&
      `needs the NAR ${parent.group}:${parent.artifact}:${parent.version}, which NiFi lacks. ${adviceFirst('addParentNar')}`;
    problems.push({
      component,
      explanation: (/missing/i.test(state) && missing) || `${state}: ${failureMessage ?? 'see the log'}`,
    });
  }
  if (problems.length > 0) throw invalidFlow(problems, 'A NAR did not load');
}
