import { writeSync } from 'node:fs';
import type { ClusterState } from '../cluster/state/cluster-state';
import type { DeployedFlow } from '../cluster/state/deployed-flow';
import { holdSetting } from '../cluster/state/hold-setting';
import { withDeadline } from '../common/deadline';
import { messageOf } from '../common/errors';
import { printable } from '../common/printable';
import { sleep } from '../common/real-time';
import { setGroupRunning } from '../engines/nifi/imported-flow';
import { NO_FILE } from '../flow/problems';
import { CanvasNifi } from './nifi';
import { takeTurn, Terminal } from './terminal';

const ANSWER_MS = 30_000;
const ERROR_LINES = 12;

export interface FailedTest {
  readonly title: string;
  readonly error: string;
  readonly clusters: readonly ClusterState[];
  /** Those of the clusters that later tests may use. */
  readonly shared: readonly ClusterState[];
  /** A file by which the workers of a run take turns at the terminal. */
  readonly turnFile?: string;
}

/** What a user can look at, of one deployment. */
interface Offer {
  readonly line: string;
  readonly isWorthWaiting?: boolean;
  end?(): Promise<void>;
}

/** Keeps the engines of a failed test for the user to look at. It never throws, which would hide the test's failure. */
export async function hold(test: FailedTest): Promise<void> {
  const setting = holdSetting()!;
  if (setting.isInCi) return toStandardError('NIFI_TESTKIT_HOLD does nothing where the variable CI is set.');
  if (test.clusters.length === 0) return;
  using terminal = Terminal.open();
  const print = (text: string): void => (terminal ? terminal.print(text) : toStandardError(text));
  const offers = await Promise.all(
    test.clusters.flatMap((state) => [
      ...state.deployments.map((deployed) =>
        withDeadline(offer(state, deployed, test.shared.includes(state), print), ANSWER_MS, 'it does not answer').catch(
          (error: unknown): Offer => ({ line: `"${deployed.name}" cannot be shown: ${messageOf(error)}` }),
        ),
      ),
      ...state.refusals.map(async ({ name, graph: { origin } }): Promise<Offer> => {
        const file = origin?.file === NO_FILE ? undefined : origin?.file;
        return {
          line: `"${name}" was refused, so it has no engine.${file ? ` See it with: nifi-testkit open ${file}` : ''}`,
        };
      }),
    ]),
  );
  const error = test.clusters.reduce((text, { secrets }) => secrets.mask(text), test.error);
  const reason = error.split('\n').filter((line) => !/^\s*(at .*)?$/.test(line));
  const report = (...last: string[]): void => {
    const lines = [...reason.slice(0, ERROR_LINES).map((line) => `  ${line}`), ...offers.map(({ line }) => line)];
    print(printable([`NIFI_TESTKIT_HOLD: "${test.title}" failed.`, ...lines, ...last].join('\n')));
  };
  try {
    if (!offers.some(({ isWorthWaiting }) => isWorthWaiting)) {
      if (offers.length > 0) report();
    } else if (terminal) {
      using _turn = test.turnFile === undefined ? undefined : await takeTurn(test.turnFile);
      report('Press Enter to go on, or Ctrl-C to end the run.');
      await terminal.enter();
    } else {
      report(`There is no terminal to read a key from, so the run goes on in ${setting.limitMs / 1000} s.`);
      await sleep(setting.limitMs);
    }
  } catch (problem) {
    toStandardError(`NIFI_TESTKIT_HOLD could not wait: ${messageOf(problem)}`);
  }
  await Promise.allSettled(offers.map((each) => withDeadline(each.end?.() ?? Promise.resolve(), ANSWER_MS, '')));
}

async function offer(
  state: ClusterState,
  deployed: DeployedFlow,
  isShared: boolean,
  print: (text: string) => void,
): Promise<Offer> {
  const { name, engineName, container } = deployed;
  const id = await container.containerId();
  const noCanvas =
    deployed.capabilities.versionOf === 'nifi'
      ? deployed.isSecured && `"${name}" uses TLS, so its canvas cannot be served.`
      : `"${name}" runs on the engine "${engineName}", which has no canvas. For one, run the test on the engine "nifi".`;
  if (id === undefined) return { line: `${noCanvas} Nothing is held.` };

  // An engine in which a command has run serves no other test, and the user may change anything in this one.
  await container.exec(['true']);
  const shell = `  Its files: docker exec -it ${id.slice(0, 12)} sh\n  Its log:   docker logs ${id.slice(0, 12)}`;
  if (noCanvas) return { line: `${noCanvas}\n${shell}`, isWorthWaiting: true };

  const nifi = new CanvasNifi((await state.open()).sandbox, name);
  const groupId = (await nifi.top()).processGroups[0]!.id;
  const setRunning = async (isRunning: boolean): Promise<void> => {
    await setGroupRunning(nifi.rest, groupId, deployed.flow.graph, isRunning);
    deployed.isRunning = isRunning;
  };
  const wasRunning = deployed.isRunning;
  if (wasRunning) await setRunning(false);
  const canvas = await nifi.serve(groupId, { onNewAddress: print });
  return {
    line: `"${name}" is stopped, with its queues as the test left them.\n  Its canvas: ${canvas.address}\n${shell}`,
    isWorthWaiting: true,
    async end() {
      using _ = nifi;
      await canvas[Symbol.asyncDispose]();
      if (wasRunning && isShared) await setRunning(true);
    },
  };
}

/** A runner keeps what the console is given until the test's file has ended. */
function toStandardError(text: string): void {
  writeSync(2, `${text}\n`);
}
