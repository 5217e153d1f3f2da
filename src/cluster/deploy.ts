import { randomBytes } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { basename } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { listingLagMs } from '../catalog/sources';
import { codeOf, messageOf, TestkitError } from '../common/errors';
import { checkKinds, checkOptions, defined, FLAG, oneOf, RECORD, TEXTS } from '../common/options';
import { attachmentsFor } from '../engines/embedded/attachments';
import type { Attachment, EngineSpec } from '../engines/engine';
import { applyEdits, FLOW_EDIT_KEYS } from '../flow/edit/edits';
import { graphOf, type AnyFlow } from '../flow/flow';
import { isProcessor, type FlowGraph, type FlowSource } from '../flow/graph';
import { invalidFlow, type FlowProblem } from '../flow/problems';
import type { Site } from '../sites/site';
import { identityOf } from './certificates';
import { withExits } from './exits';
import { Member } from './member';
import { claimName } from './names';
import { engineNamed, imageFromEnvironment, type ClusterDefaults, type DeployOptions } from './options';
import { isPulled } from './pulls';
import type { Refusal } from './record';
import type { Session } from './session';
import { aimed, checkSchemes, startable, targetIdsOf } from './site-to-site';
import { withTestTimings } from './timings';

export type Deployable = FlowSource | readonly AnyFlow[];

const OPTIONS = [
  'name',
  'engine',
  'image',
  'version',
  'env',
  'engineProperties',
  'volumes',
  'durable',
  'tls',
  'nars',
  'placement',
  'timings',
];

const KINDS = {
  env: RECORD,
  engineProperties: RECORD,
  volumes: RECORD,
  durable: FLAG,
  nars: TEXTS,
  timings: oneOf('short', 'as-written'),
};

/** Validates a flow on an engine of its own and loads it there. On failure the engine and the name are free again. */
export async function loadMember(
  session: Session,
  site: Site,
  flow: Deployable,
  options: DeployOptions,
  defaults: ClusterDefaults,
): Promise<Member> {
  checkOptions('deployFlow', options, [...OPTIONS, ...FLOW_EDIT_KEYS]);
  checkKinds('deployFlow', options, KINDS);
  const spec = specOf(options, defaults);
  const edits = Object.fromEntries(
    Object.entries(options).filter(([key]) => (FLOW_EDIT_KEYS as readonly string[]).includes(key)),
  );
  const written = graphOf(flow, 'deployFlow');
  const edited = applyEdits(written, edits);
  const graph = options.timings === 'as-written' ? edited : withTestTimings(edited);
  session.secrets.learn(graph);

  const name = options.name ?? `${spec.engine}-${randomBytes(3).toString('hex')}`;
  const freeName = claimName(session, name);
  try {
    const attachments = await attachmentsOf(graph, spec, options, defaults);
    const tls = identityOf(session, name, graph, options.tls);
    const parts = await site.startEngine(name, defined({ ...spec, tls }), {
      fresh: defaults.isolation === 'fresh',
      placement: placementOf(options, defaults),
    });
    try {
      const loaded = await parts.engine.load({ graph: aimed(graph, session.members), name, attachments });
      session.secrets.learn(loaded.graph);
      const { engine, flow: whole } = withExits(parts.engine, loaded, (portId) =>
        isPulled(member, portId, session.members),
      );
      const member: Member = new Member(name, spec.engine, { ...parts, engine }, whole, tls !== undefined, written);
      checkSchemes([...session.members, member]);
      return member;
    } catch (error) {
      if (!(await session.mayHaveDied(error))) await parts.box.release();
      throw withOrigin(error, graph);
    }
  } catch (error) {
    freeName();
    noteRefusal(session, { name, engine: spec.engine, graph }, error);
    throw error;
  }
}

/** What an engine cannot run is often what another version wrote. */
function withOrigin(error: unknown, { origin }: FlowGraph): unknown {
  const problems = problemsOf(error);
  if (!origin || !problems) return error;
  const exporter = origin.version === undefined ? '' : `, exported by version ${origin.version},`;
  return invalidFlow(problems, `The flow from ${origin.file}${exporter} cannot run as it is`);
}

/** The problems of a refused flow, or nothing for any other error. */
export function problemsOf(error: unknown): FlowProblem[] | undefined {
  const { details } = error as TestkitError;
  return codeOf(error) === 'INVALID_FLOW' && Array.isArray(details) ? (details as FlowProblem[]) : undefined;
}

function noteRefusal(session: Session, flow: Omit<Refusal, 'problems'>, error: unknown): void {
  const problems = problemsOf(error);
  if (problems) session.refusals.push({ ...flow, problems });
}

export async function dismiss(session: Session, member: Member): Promise<void> {
  if (session.members.includes(member)) session.members.splice(session.members.indexOf(member), 1);
  await member.box.release();
  session.names.delete(member.name.toLowerCase());
}

/** Starts a member, unless it must wait for a port, and with it every other that was waiting for one of its own. */
export async function admit(session: Session, member: Member): Promise<void> {
  const { members } = session;
  members.push(member);
  let previous: Promise<unknown> = Promise.allSettled(members.flatMap(({ starting }) => starting ?? []));
  const starts = startable(members).map((next) => {
    const targetIds = targetIdsOf(next.flow.graph, members);
    const turn = Object.keys(targetIds).length > 0 ? previous : Promise.resolve();
    next.starting = turn.then(() => start(session, next, targetIds));
    previous = Promise.allSettled([previous, next.starting]);
    return next.starting;
  });
  await Promise.all(starts);
}

async function start(session: Session, member: Member, targetIds: Readonly<Record<string, string>>): Promise<void> {
  try {
    await ageInput(session, member);
    await member.engine.start(targetIds);
    member.isRunning = true;
  } catch (error) {
    if (!(await session.mayHaveDied(error))) await dismiss(session, member);
    noteRefusal(session, { name: member.name, engine: member.engineName, graph: member.flow.graph }, error);
    throw error;
  }
}

/** NiFi's ListFile would pass over a file that was put a moment ago, and by default look again only after a minute. */
async function ageInput({ lastInputAt }: Session, { engineName, flow }: Member): Promise<void> {
  const lagMs = flow.graph.components.filter(isProcessor).reduce((most, node) => Math.max(most, listingLagMs(node)), 0);
  const restMs = lastInputAt + lagMs - performance.now();
  if (engineName === 'nifi' && restMs > 0) await sleep(restMs);
}

function placementOf({ placement = [] }: DeployOptions, { swarm }: ClusterDefaults): string[] {
  const constraints = [placement].flat();
  if (swarm || constraints.length === 0) return constraints;
  throw new TestkitError('BAD_ARGUMENT', 'The option "placement" needs a DockerTestCluster with { swarm: true }.');
}

function specOf(options: DeployOptions, defaults: ClusterDefaults): EngineSpec {
  const engine = engineNamed(options.engine ?? defaults.engine, 'The option "engine"');
  // The cluster's image is that of its own engine, and the deployment's own choice replaces it whole.
  const isOwn = options.image !== undefined || options.version !== undefined;
  const { image, version } = isOwn ? options : engine === defaults.engine ? defaults : {};
  const fromEnvironment = version === undefined ? imageFromEnvironment(engine) : undefined;
  const { env, engineProperties: properties, volumes, durable } = options;
  return defined({
    engine,
    image: image ?? (defaults.hasDocker ? fromEnvironment : undefined),
    version,
    env,
    properties,
    volumes,
    durable,
  });
}

async function attachmentsOf(
  graph: FlowGraph,
  { engine }: EngineSpec,
  { nars = [] }: DeployOptions,
  { hasDocker }: ClusterDefaults,
): Promise<Attachment[]> {
  if (nars.length > 0 && engine !== 'nifi')
    throw new TestkitError('UNSUPPORTED', `The engine "${engine}" cannot load a NAR. Use the engine "nifi".`);
  if (engine === 'embedded') return hasDocker ? attachmentsFor(graph) : [];
  const read = async (path: string): Promise<Attachment> => {
    try {
      return { kind: 'nar', name: basename(path), content: await readFile(path) };
    } catch (cause) {
      throw new TestkitError('BAD_ARGUMENT', `Could not read the NAR ${path}: ${messageOf(cause)}`, { cause });
    }
  };
  return Promise.all(nars.map(read));
}
