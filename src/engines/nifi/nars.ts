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

/** Uploads NARs in any order: one that waits for its parent is installed when the parent comes. */
export async function installNars(rest: Rest, nars: readonly Attachment[]): Promise<void> {
  const problems: FlowProblem[] = [];
  const names = new Map<string, string>();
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
      `needs the NAR ${parent.group}:${parent.artifact}:${parent.version}, which NiFi lacks. Add that to \`nars\``;
    problems.push({
      component,
      explanation: (/missing/i.test(state) && missing) || `${state}: ${failureMessage ?? 'see the log'}`,
    });
  }
  if (problems.length > 0) throw invalidFlow(problems, 'A NAR did not load');
}
