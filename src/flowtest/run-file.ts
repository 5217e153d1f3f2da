import { resolve } from 'node:path';
import type { TestCluster } from '../cluster/test-cluster';
import { inWordsOf } from '../common/advice';
import { codeOf, messageOf } from '../common/errors';
import { defined } from '../common/options';
import { monotonicMs } from '../common/real-time';
import { loadFlow, type ExportedFlow } from '../formats/load';
import { Attempt, TestFile } from '../runners/test-file';
import type { Settings } from './keys';
import { readFlowTests, type FlowTest } from './read';
import { clusterFor, deploy, runSteps } from './run-test';
import { Source } from './source';

/** Plain data, since it goes to a worker. */
export interface FileOptions {
  /** Runs only the tests whose name has this text, in any letter case. */
  readonly name?: string;
  readonly update?: boolean;
  /** These win over the keys of each file. */
  readonly overrides?: Pick<Settings, 'engine' | 'image' | 'version'>;
}

export interface TestResult {
  readonly file: string;
  /** Undefined for the file itself. */
  readonly name?: string;
  /** `unable` says that the test could not be run, so nothing is known of the flow. */
  readonly status: 'passed' | 'failed' | 'unable';
  readonly ms: number;
  readonly message?: string;
}

/** Runs the tests of one file in turn. Gives the paths that they depend on. */
export async function runFile(
  file: string,
  options: FileOptions,
  report: (result: TestResult) => void,
): Promise<string[]> {
  const source = new Source(file);
  let tests: FlowTest[];
  try {
    tests = readFlowTests(source).filter(({ name }) => name.toLowerCase().includes(options.name?.toLowerCase() ?? ''));
  } catch (error) {
    report({ file, status: 'unable', ms: 0, message: messageOf(error) });
    return [...source.uses];
  }
  if (tests.length === 0) return [...source.uses];

  const flows = new Map<string, Promise<ExportedFlow>>();
  const testFile = new TestFile(process.cwd(), resolve(file));
  let attempt: Attempt | undefined;
  testFile.watch(() => attempt);
  for (const test of tests) {
    const startedAt = monotonicMs();
    attempt = new Attempt();
    const settings = overridden(test.settings, options);
    if (!flows.has(settings.flow)) flows.set(settings.flow, loadFlow(settings.flow));
    const errors: Error[] = [];
    let place = test.place;
    let cluster: TestCluster | undefined;
    try {
      const flow = await flows.get(settings.flow)!;
      cluster = clusterFor(settings);
      const scene = { ...(await deploy(cluster, flow, settings)), update: options.update };
      await runSteps(test.steps, scene, (step) => (place = step.place));
    } catch (error) {
      errors.push(
        Object.assign(new Error(), { code: codeOf(error), message: `${place}: ${messageOf(error)}`, stack: undefined }),
      );
    }
    await cluster?.dispose();
    errors.push(
      ...(await testFile.finish(attempt, {
        id: test.place,
        title: test.name,
        errors,
        isTimeOut: false,
        words: 'yaml',
      })),
    );
    report({ file, name: test.name, ms: monotonicMs() - startedAt, ...outcomeOf(errors) });
  }
  const late = await testFile.close();
  if (late.length > 0) report({ file, ms: 0, ...outcomeOf(late) });
  return [...source.uses];
}

function overridden(settings: Settings, { overrides = {} }: FileOptions): Settings {
  // A file's image is one of its own engine.
  const isOtherEngine = overrides.engine !== undefined && overrides.engine !== (settings.engine ?? 'nifi');
  return { ...settings, ...(isOtherEngine && { image: undefined }), ...defined(overrides) };
}

function outcomeOf(errors: readonly Error[]): Pick<TestResult, 'status' | 'message'> {
  if (errors.length === 0) return { status: 'passed' };
  const isFlowWrong = /^(CHECK_FAILED|INVALID_FLOW)$/.test(codeOf(errors[0]) ?? '');
  return { status: isFlowWrong ? 'failed' : 'unable', message: inWordsOf('yaml', errors.map(messageOf).join('\n\n')) };
}
