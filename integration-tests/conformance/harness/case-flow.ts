import { Funnel, Processor, type AnyFlow, type Flow, type FlowFileInput, type TestCluster } from 'nifi-testkit';
import { nifiManifest } from '../../../src/catalog/manifests';
import { predictRelationships } from '../../../src/catalog/traits';
import { isProcessor } from '../../../src/flow/graph';
import type { Case, Properties } from './case';

export const [IN, OUT] = ['cases in', 'cases out'];
export const [CASE, RELATIONSHIP] = ['case.name', 'case.relationship'];
const IN_ORDER = { prioritizers: ['FirstInFirstOutPrioritizer'] } as const;

/** A case with its place in a flow. */
export interface Placed extends Case {
  readonly title: string;
  readonly name: string;
  readonly dir: string;
}

export function place(cases: Readonly<Record<string, Case>>): Placed[] {
  return Object.entries(cases).map(([title, each], index) => ({
    ...each,
    title,
    name: `case${index}`,
    dir: `/tmp/output/case${index}`,
  }));
}

export function processorOf(type: string, { properties = {}, name, dir, period }: Placed) {
  const processor = Processor(type, within(dir, properties)).named(name);
  return period ? processor.schedule({ period }) : processor;
}

/**
 * All cases as one flow with one way in and one way out, because on NiFi each further way costs a port.
 * What comes out is labelled with its case and relationship.
 */
export function flowOfCases(type: string, cases: readonly Placed[], penaltyDuration = '1 millis'): AnyFlow[] {
  const facts = nifiManifest().processors.find((each) => each.type.endsWith(`.${type}`))!;
  // A funnel with no way out would never pass on the marker that is sent to it.
  const out = Funnel().named(OUT).to(Processor('UpdateAttribute').named('cases end'));
  const label = (name: string, value: string) => Processor('UpdateAttribute', { [name]: value });
  const exits = new Map<string, Flow>();
  const exit = (name: string) =>
    exits.get(name) ?? exits.set(name, label(RELATIONSHIP, name).to(out, IN_ORDER)).get(name)!;

  const branches = cases.map((each) => {
    const processor = processorOf(type, each).configure({ penaltyDuration, annotationData: each.annotationData });
    const relationships = predictRelationships(processor.toGraph().components.find(isProcessor)!, facts);
    const keepsLabel = each.inputs && !each.forgetsAttributes;
    const routes = relationships.map((name) => [name, keepsLabel ? exit(name) : label(CASE, each.name).to(exit(name))]);
    return { ...each, flow: processor.route(Object.fromEntries(routes)) };
  });
  const fed = branches.filter(({ inputs }) => inputs);
  const rules = Object.fromEntries(fed.map(({ name }) => [name, `\${'${CASE}':equals('${name}')}`]));
  const entry = Processor('RouteOnAttribute', rules)
    .named(IN)
    .route(Object.fromEntries(fed.map(({ name, flow }) => [name, flow])), IN_ORDER);
  return [entry, ...branches.map(({ flow }) => flow), ...cases.flatMap(({ beside, dir }) => beside?.(dir) ?? [])];
}

export function inputsOf({ inputs = [], name, dir }: Placed): FlowFileInput[] {
  return inputs.map((input, index) => {
    const { content, attributes } = typeof input === 'string' || ArrayBuffer.isView(input) ? { content: input } : input;
    return { content, attributes: { filename: `input${index}`, ...within(dir, attributes ?? {}), [CASE]: name } };
  });
}

let staged = 0;

export async function putFile(cluster: TestCluster, path: string, content: string | Uint8Array) {
  await cluster.renameFile(await cluster.putTestResource(`staged${staged++}`, content), path);
}

function within<T extends Properties>(dir: string, values: T) {
  const entries = Object.entries(values).map(([name, value]) => [
    name,
    typeof value === 'string' ? value.replaceAll('{dir}', dir) : value,
  ]);
  return Object.fromEntries(entries) as T;
}
