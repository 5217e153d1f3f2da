import {
  GenerateFlowFile,
  GetFile,
  MergeContent,
  PutFile,
  RetryFlowFile,
  UpdateAttribute,
  type FlowSource,
} from 'nifi-testkit';
import { clusterOn, ourTest, type Target } from './ours';
import { printComparison, timed } from './samples';
import { WORKLOADS } from './workloads';

const TURNS = 20;

const simple = (target: Target, flow: FlowSource = WORKLOADS.simple.flows[0].flow): Promise<void> =>
  ourTest(target, { ...WORKLOADS.simple, flows: [{ name: 'flow', flow }] }, WORKLOADS.simple.inputs());

const penalty = RetryFlowFile()
  .configure({ penaltyDuration: '10 min' })
  .route({ retry: PutFile('/tmp/output') });
const bin = MergeContent({ minimumNumberOfEntries: 10, maxBinAge: '5 min' }).to(PutFile('/tmp/output'));

async function day(target: Target): Promise<void> {
  await using cluster = clusterOn(target);
  const flow = await cluster.deployFlow(GenerateFlowFile().schedule({ period: '1 hour' }).to(UpdateAttribute()));
  await cluster.clock.advance('1 day');
  await flow.receive('UpdateAttribute', { count: 25, timeoutMs: 600_000 });
}

const CASES: Readonly<Record<string, (target: Target) => Promise<void>>> = {
  'a ten-minute penalty': (target) => simple(target, GetFile('/tmp/input').to(penalty)),
  'a five-minute bin': (target) => simple(target, GetFile('/tmp/input').to(bin)),
  'a day of an hourly source': day,
};

/** Tests across long waits. Their baseline is our own simple test, which runs in turn with them. */
export async function timeRows(target: Target, pattern: RegExp): Promise<void> {
  for (const [name, test] of Object.entries(CASES)) {
    const label = `${target}, ${name}, against our simple test`;
    if (!pattern.test(label)) continue;
    const [ours, baseline]: [number[], number[]] = [[], []];
    for (let turn = 0; turn < 2 * TURNS; turn++) {
      baseline.push(await timed(() => simple(target)));
      ours.push(await timed(() => test(target)));
    }
    printComparison(label, ours.slice(TURNS), baseline.slice(TURNS));
  }
}
