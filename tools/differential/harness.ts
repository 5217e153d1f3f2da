import { isDeepStrictEqual } from 'node:util';
import { DockerTestCluster, LocalTestCluster, outputValidator, parseFlow, type TestCluster } from 'nifi-testkit';
import { definitionOf, type Draft } from './draft';
import { plantFault, type Fault } from './faults';
import { generate } from './generate';
import type { Truth } from './oracle';
import { linesOf, type FlowFile, type Result } from './result';

/** The test that a user would write for a generated flow, with the oracle's result as what is expected. */

export type Engine = 'embedded' | 'nifi';

const PATIENT_MS = 60_000;
const BRIEF_MS = 300;
const DECLINED = /"flowFile(Concurrency|OutboundPolicy)" = "(SINGLE|BATCH)\w+": The embedded engine does not support/;

export interface Comparison {
  /** Absent where the kit agrees with the oracle, and notices the fault. */
  readonly wrong?: string;
  /** Absent for a flow on which no test passes, since it is invalid or loses data. */
  readonly fault?: string;
  /** The embedded engine said that it cannot run a group of the flow, which is as good as agreeing. */
  readonly isDeclined?: boolean;
}

export async function compare(seed: number, truth: Truth, engine: Engine): Promise<Comparison> {
  const draft = generate(seed);
  const tell = (text: string): string => `Flow ${seed} on ${engine} (${[...draft.features].join(', ')}): ${text}`;
  try {
    const { result, failure = '' } = await runTest(draft, engine);
    const problems = failure.split('\n').slice(1);
    if (engine === 'embedded' && !result.isValid && problems.every((line) => DECLINED.test(line)))
      return { isDeclined: true };
    if (!isDeepStrictEqual(result, truth.result))
      return { wrong: tell(`${difference(truth.result, result)}\n${failure}`) };
    if (result.isValid && result.losesData && !/lost|expired/.test(failure)) return { wrong: tell(failure) };
    if (!result.isValid || result.losesData) return {};

    const fault = plantFault(draft, truth.usedLinks);
    const faulty = await runTest(draft, engine, fault);
    const isNoticed = fault.sign
      ? fault.sign.test(faulty.failure ?? '')
      : faulty.failure === undefined && !isDeepStrictEqual(faulty.result, truth.result);
    const wrong = tell(`with the fault "${fault.name}", ${faulty.failure ?? 'the test passed'}`);
    return { fault: fault.name, ...(!(isNoticed && faulty.result.isValid) && { wrong }) };
  } catch (error) {
    return { wrong: tell(String(error)) };
  }
}

async function runTest(draft: Draft, engine: Engine, fault?: Fault): Promise<{ result: Result; failure?: string }> {
  await using cluster: TestCluster = engine === 'nifi' ? new DockerTestCluster({ engine }) : new LocalTestCluster();
  for (const [path, text] of Object.entries(draft.files)) {
    const name = path.split('/').slice(3).join('/');
    await (path.startsWith('/tmp/input/') ? cluster.putTestData(text, { name }) : cluster.putTestResource(name, text));
  }
  const flow = await cluster.deployFlow(parseFlow(definitionOf(draft.contents()))).catch(messageIf('INVALID_FLOW'));
  if (typeof flow === 'string') return { result: { isValid: false }, failure: flow };

  const waiting = [...draft.resting.keys()];
  const runOut = (): Promise<void> => cluster.clock.advance('1 min');
  // Otherwise a slow machine would be reason enough for the brief check to fail.
  if (fault?.isStuck) await runOut();
  const limits = { waiting, timeoutMs: fault?.isStuck ? BRIEF_MS : PATIENT_MS };
  const anyOutput = outputValidator('any output', () => true);
  const check = (): Promise<string | undefined> =>
    cluster.assertOutput(anyOutput, limits).then(() => undefined, messageIf('CHECK_FAILED'));
  const failure = await check();
  // A check fails at the first loss, with data still on its way. Disposal would report a loss that no check has shown.
  if (failure !== undefined && !fault) await runOut().then(check);

  const files = new Map<string, string>();
  for (const file of await cluster.readOutput()) files.set(file.name, await file.text());
  const queued = new Map<string, FlowFile[]>();
  for (const id of waiting) queued.set(id, await flow.queued(id));
  return { result: { isValid: true, losesData: failure !== undefined, lines: linesOf(draft, files, queued) }, failure };
}

function messageIf(code: string): (error: Error & { code?: string }) => string {
  return (error) => {
    if (error.code !== code) throw error;
    return error.message;
  };
}

function difference(expected: Result, received: Result): string {
  const summary = (result: Result): string =>
    result.isValid ? `${result.lines.length} results and ${result.losesData ? 'a' : 'no'} loss` : 'an invalid flow';
  const only = (first: Result, second: Result): readonly string[] =>
    first.isValid && second.isValid ? first.lines.filter((line) => !second.lines.includes(line)) : [];
  return [
    `NiFi has ${summary(expected)}, and the kit ${summary(received)}`,
    ...only(expected, received).map((line) => `  only NiFi: ${line}`),
    ...only(received, expected).map((line) => `  only the kit: ${line}`),
  ].join('\n');
}
