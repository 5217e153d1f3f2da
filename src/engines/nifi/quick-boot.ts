import { codeOf, messageOf } from '../../common/errors';
import type { EngineSpec } from '../engine';
import { DATA } from './launch';

/** When NiFi boots with few NARs and the shortcuts of jvm-agent/nifitestkit/boot, and when it boots as shipped. */

/** In a spec's `env` or the run's environment, this asks for every NAR and web application, the canvas included. */
export const FULL_BOOT = { NIFI_TESTKIT_FULL_BOOT: '1' };

/** With their parents, these are all that NiFi needs to boot. */
const FIRST_NARS = ['nifi-framework-nar', 'nifi-server-nar', 'nifi-jetty-nar', 'nifi-provenance-repository-nar'];
const PYTHON_NAR = 'nifi-py4j-nar';
/** Nearly every flow needs these, so they are unpacked while NiFi boots. */
export const LIKELY_NARS = ['nifi-standard-nar', 'nifi-update-attribute-nar'];

/** Such a property may name a class from any NAR, or set up a login. */
const FRAMEWORK_PROPERTY = /^nifi\.(nar|python|security|cluster|sensitive)\.|implementation|provider/;

/** A volume may bring NARs, or a flow file of an earlier container. */
function bootsQuickly({ env, volumes = {}, properties = {} }: EngineSpec): boolean {
  const asked = env?.['NIFI_TESTKIT_FULL_BOOT'] ?? process.env['NIFI_TESTKIT_FULL_BOOT'];
  return (
    asked !== '1' &&
    Object.keys(volumes).length === 0 &&
    !Object.keys(properties).some((name) => FRAMEWORK_PROPERTY.test(name))
  );
}

export function quickBootFlags(spec: EngineSpec): string[] {
  const first = spec.python ? [...FIRST_NARS, PYTHON_NAR] : FIRST_NARS;
  const settings = [`folder=${DATA}/nar`, `first=${first.join()}`, `likely=${LIKELY_NARS.join()}`];
  return bootsQuickly(spec) ? settings.map((each) => `-Dnifitestkit.nars.${each}`) : [];
}

/** An image may need at its boot a NAR or a class that the quick boot leaves out. */
export function withFullBoot(spec: EngineSpec, error: unknown): EngineSpec | undefined {
  const hasTried = codeOf(error) === 'ENGINE_FAILED' && /NiFi did not boot|Starting NiFi/.test(messageOf(error));
  return hasTried && bootsQuickly(spec) ? { ...spec, env: { ...spec.env, ...FULL_BOOT } } : undefined;
}
