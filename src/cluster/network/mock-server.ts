import type { Duplex } from 'node:stream';
import { messageOf } from '../../common/errors';
import { encodeFields, readFields, type Field } from '../../common/fields';
import { checkKind, checkKinds, checkOptions, FLAG, RECORD, SCALAR, TEXT } from '../../common/options';
import { didYouMean, quoted } from '../../common/suggest';
import { byReference } from '../../rpc/peer';
import { fromSocketHandle } from '../../rpc/sockets';
import type { Acceptor } from '../../sandbox/helper/helper';
import type { Sandbox } from '../../sandbox/sandbox';
import { bytesOf } from '../state/cluster-files';
import type { ClusterState } from '../state/cluster-state';
import type { MockAnswer, MockHandler, MockInput } from '../state/mock';

export const MOCK_HOST = 'mocks.nifi-testkit.test';
export const MOCK_PORT = 64_998;

export interface MockPlan {
  readonly name: string;
  readonly handler: MockHandler;
  readonly relationships: readonly string[];
  readonly main: string | undefined;
  readonly failures: readonly string[];
  /** Unless it fails, the real processor has then handed the FlowFile to another system. */
  readonly sends: boolean;
}

const ROLL_BACK = [0];
const servers = new WeakMap<
  ClusterState,
  { readonly plans: Map<string, MockPlan>; readonly ready: Promise<unknown> }
>();

/** Answers the calls of these mocks, in the messages that catalog/mock.ts describes. One server serves a whole cluster. */
export async function serveMocks(
  state: ClusterState,
  sandbox: Sandbox,
  added: ReadonlyMap<string, MockPlan>,
): Promise<void> {
  if (added.size === 0) return;
  if (!servers.has(state)) {
    const plans = new Map<string, MockPlan>();
    const acceptor = byReference<Acceptor>({
      accept: async (handle) => {
        const socket = fromSocketHandle(handle).on('error', () => {});
        serve(state, plans, socket).catch(() => socket.destroy());
      },
    });
    servers.set(state, { plans, ready: sandbox.listen(MOCK_HOST, MOCK_PORT, acceptor) });
  }
  const { plans, ready } = servers.get(state)!;
  for (const [key, plan] of added) plans.set(key, plan);
  await ready;
}

async function serve(state: ClusterState, plans: ReadonlyMap<string, MockPlan>, socket: Duplex): Promise<void> {
  const [key, content, ...pairs] = await readFields(socket);
  const plan = plans.get(String(key));
  if (!plan || !content) return void socket.destroy();
  const names = pairs.filter((_, index) => index % 2 === 0);
  const input = {
    attributes: Object.fromEntries(names.map((name, index) => [String(name), String(pairs[index * 2 + 1])])),
    content,
    get text() {
      return content.toString();
    },
  };
  state.time.openCalls++;
  const fields = await answer(plan, input)
    .catch((error: unknown) => {
      state.reportProblem(`The mock "${plan.name}" failed on ${input.attributes['filename']}: ${messageOf(error)}`);
      return ROLL_BACK;
    })
    .finally(() => state.time.openCalls--);
  socket.resume().end(encodeFields(fields));
}

async function answer(plan: MockPlan, input: MockInput): Promise<Field[]> {
  const answers = [(await plan.handler(input)) ?? {}].flat();
  if (answers.length === 0) throw new Error('It gave an empty array, and a FlowFile must take some relationship.');
  const outputs = answers.map((each) => fieldsOf(plan, each));
  const isSent = plan.sends && !outputs.some(([to]) => plan.failures.includes(to));
  return [outputs.length, isSent ? `mock:${encodeURIComponent(plan.name)}` : null, ...outputs.flat()];
}

function fieldsOf({ relationships, main, failures }: MockPlan, given: MockAnswer): [to: string, ...Field[]] {
  checkOptions('Its answer', given, ['to', 'attributes', 'content', 'penalize']);
  checkKinds('Its answer', given, { to: TEXT, attributes: RECORD, penalize: FLAG });
  const { to = main, attributes = {}, content } = given;
  if (to === undefined)
    throw new Error(`It has no main relationship, so name one of ${quoted(relationships)} as "to".`);
  if (!relationships.includes(to))
    throw new Error(`It has no relationship "${to}".${didYouMean(to, relationships)} It has ${quoted(relationships)}.`);
  const pairs = Object.entries(attributes).map(([name, value]) => {
    if (name.trim() === '') throw new Error('The name of an attribute cannot be blank.');
    if (value !== null) checkKind(`The attribute "${name}"`, value, SCALAR);
    return [name, value === null ? null : String(value)];
  });
  const penalty = Number(given.penalize ?? failures.includes(to));
  return [to, penalty, content === undefined ? null : bytesOf(content), pairs.length, ...pairs.flat()];
}
