import { advice } from '../../../common/advice';
import { poll } from '../../../common/poll';
import { pythonErrorIn } from '../../../common/traceback';
import { isProcessor, type FlowGraph } from '../../../flow/graph';
import type { FlowProblem } from '../../../flow/problems';
import type { LogLine } from '../../../flow/runtime';
import type { Inspection } from './files';
import { LOAD_FAILURES, NO_DISTRIBUTION } from './internals';

/** NiFi logs why a processor did not load just after it has called it invalid. */
const LOG_WAIT_MS = 5000;

/** NiFi's verdict on a Python processor only points to its log, so this puts the cause in its place. */
export async function withPythonCause(
  problem: FlowProblem,
  graph: FlowGraph,
  python: Inspection,
  logs: () => Promise<LogLine[]>,
): Promise<FlowProblem> {
  const { component } = problem;
  const failure = LOAD_FAILURES.find(({ verdict }) => verdict.test(problem.explanation));
  if (!failure) return problem;
  const nodes = graph.components.filter(isProcessor).filter(({ name }) => name === component);
  const isCause = ({ message, componentId }: LogLine): boolean =>
    failure.logged.test(message) && nodes.some(({ id, type }) => id === componentId || message.includes(`(${type})`));
  const findCause = async (): Promise<LogLine | false> => (await logs()).find(isCause) ?? false;
  const cause = await poll(findCause, LOG_WAIT_MS, () => '').catch(() => undefined);
  if (!cause) return problem;

  if (failure.step === 'install') {
    const named = (await logs()).flatMap(({ message }) => NO_DISTRIBUTION.exec(message)?.slice(1).find(Boolean) ?? []);
    const wanted = [...new Set(named)];
    const what = wanted.join(', ') || 'its dependencies';
    return { component, explanation: `NiFi could not install ${what}. ${howToBring(wanted, python)}` };
  }
  const { traceback = [cause.message.split('\n', 2).join(' ')] } = pythonErrorIn(cause.message) ?? {};
  const hint = traceback.at(-1)!.startsWith('ModuleNotFoundError')
    ? [`Name its package in ProcessorDetails.dependencies or in requirements.txt. ${howToBring([], python)}`]
    : [];
  return { component, explanation: [`its Python code did not ${failure.step}.`, ...traceback, ...hint].join('\n    ') };
}

/** pip names only the first requirement that it cannot meet. */
function howToBring(requirements: readonly string[], { version, machine }: Inspection): string {
  const platforms = ['manylinux2014', 'manylinux_2_28'].map((name) => `--platform ${name}_${machine}`).join(' ');
  const wanted = requirements.map((each) => `"${each}"`).join(' ') || 'PACKAGE';
  return [
    "The cluster's network is closed, so each dependency comes as a wheel. Run:",
    `pip download --dest wheels --only-binary=:all: --python-version ${version} ${platforms} ${wanted}`,
    `Then ${advice('addPythonFolder', 'wheels')}.`,
  ].join('\n    ');
}
