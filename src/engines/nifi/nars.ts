import { isDeepStrictEqual } from 'node:util';
import { adviceFirst } from '../../common/advice';
import { poll } from '../../common/poll';
import type { Bundle } from '../../flow/graph';
import { invalidFlow, type FlowProblem } from '../../flow/problems';
import type { Attachment } from '../engine';
import { STEP_TIMEOUT_MS } from './imported-flow';
import { refusal, type Rest } from './rest';

const NARS = '/controller/nar-manager/nars';

interface NarSummary {
  readonly identifier: string;
  readonly state: string;
  readonly failureMessage?: string;
  readonly coordinate: Bundle;
  readonly dependencyCoordinate?: Bundle;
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
  const settled = async (): Promise<NarSummary[] | false> => {
    const all = await Promise.all([...names.keys()].map(read));
    return !all.some((nar) => isAboutToInstall(nar, all)) && all;
  };
  for (const nar of await poll(settled, STEP_TIMEOUT_MS, () => 'NiFi did not finish installing the NARs.')) {
    if (isInstalled(nar)) continue;
    const { identifier, state, failureMessage, dependencyCoordinate: parent } = nar;
    const missing =
      parent &&
      `needs the NAR ${parent.group}:${parent.artifact}:${parent.version}, which NiFi lacks. ${adviceFirst('addParentNar')}`;
    problems.push({
      component: names.get(identifier)!,
      explanation: (/missing/i.test(state) && missing) || `${state}: ${failureMessage ?? 'see the log'}`,
    });
  }
  if (problems.length > 0) throw invalidFlow(problems, 'A NAR did not load');
}

function isInstalled({ state }: NarSummary): boolean {
  return /^installed$/i.test(state);
}

/** NiFi calls a parent installed a moment before it does so with the NARs that waited for it. */
function isAboutToInstall({ state, dependencyCoordinate }: NarSummary, all: readonly NarSummary[]): boolean {
  return (
    /missing/i.test(state) &&
    all.some((each) => isInstalled(each) && isDeepStrictEqual(each.coordinate, dependencyCoordinate))
  );
}
