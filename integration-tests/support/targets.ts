import {
  DockerTestCluster,
  LocalTestCluster,
  type EngineName,
  type OutputValidator,
  type TestCluster,
} from 'nifi-testkit';
import * as needs from './needs';

/** An engine in a kind of cluster. */
export interface Target {
  readonly name: 'local' | EngineName;
  readonly engine: EngineName;
  readonly lack: needs.Lack;
  readonly cluster: (validator?: OutputValidator) => TestCluster;
  /** Why a suite that needs this processor or service cannot run here. */
  readonly lackOf: (type: string) => needs.Lack;
}

function inDocker(engine: EngineName, lack: needs.Lack): Target {
  const lackOf = engine === 'minifi-cpp' ? needs.agentType : () => undefined;
  return { name: engine, engine, lack, lackOf, cluster: (validator) => new DockerTestCluster(validator, { engine }) };
}

export const TARGETS: readonly Target[] = [
  {
    name: 'local',
    engine: 'embedded',
    lack: undefined,
    lackOf: () => undefined,
    cluster: (validator) => new LocalTestCluster(validator),
  },
  inDocker('embedded', needs.docker),
  inDocker('nifi', needs.nifi),
  inDocker('minifi-cpp', needs.minifiCpp),
];

/** One suite for each target, or for those named. `TEST_TARGETS=local,nifi` narrows a run by hand. */
export function onEach(body: (target: Target) => void, names = TARGETS.map(({ name }) => name)) {
  const chosen = process.env['TEST_TARGETS']?.split(',') ?? names;
  const targets = TARGETS.filter(({ name }) => names.includes(name) && chosen.includes(name));
  for (const target of targets) needs.suite(`on ${target.name}`, [target.lack], () => body(target));
  // Jest fails a file that has no test.
  if (targets.length === 0) needs.suite(`on ${names.join(', ')}`, ['TEST_TARGETS names none of them'], () => {});
}

/** For a check that is meant to pass. It returns as soon as it does, and a loaded machine must not fail it. */
export const PATIENT = { timeoutMs: 60_000 };
/** For a check that is meant to run out of time. */
export const BRIEF = { timeoutMs: 400 };

/** The message of the error that a call must reject with. */
export async function failureOf(call: Promise<unknown>): Promise<string> {
  return call.then(
    () => Promise.reject(new Error('The call succeeded, and should have failed.')),
    (error: Error) => error.message,
  );
}
