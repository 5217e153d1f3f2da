/** One page of the API reference. */
export interface Topic {
  readonly page: string;
  readonly title: string;
  readonly summary: string;
  /** Paths under src. An export belongs to the topic that has the longest start of its file's path. */
  readonly sources: readonly string[];
}

export const FACTORY_KIT: Topic = {
  page: 'factory-kit',
  title: 'factoryKit',
  summary: 'The members of `factoryKit`. Modules that `codegen` writes are made of them, and a test needs none.',
  sources: [],
};

export const TOPICS: readonly Topic[] = [
  {
    page: 'clusters',
    title: 'Clusters',
    summary: 'Start a cluster, give it files, deploy flows to it and move its clock.',
    sources: ['', 'flow/moments'],
  },
  {
    page: 'deployments',
    title: 'Deployments',
    summary: 'Send FlowFiles to a running flow, receive them, mock its processors and make it fail.',
    sources: ['cluster/deployment', 'cluster/deploy/faults', 'cluster/state/mock', 'flow/runtime'],
  },
  {
    page: 'checks',
    title: 'Validators and matchers',
    summary: 'Say what the right output is: files, FlowFiles, records and golden folders.',
    sources: ['validators/', 'records/', 'cluster/assert/', 'runners/matchers', 'runners/types'],
  },
  {
    page: 'exported-flows',
    title: 'Exported flows',
    summary: 'Load a flow that NiFi exported, edit it for a test, and write it in another format.',
    sources: ['formats/', 'flow/edit/', 'report/draw-flow', 'engines/minifi-cpp/'],
  },
  {
    page: 'network',
    title: 'Systems around a flow',
    summary: 'Stubs, servers, other containers and certificates on the network of a cluster.',
    sources: ['cluster/network/', 'cluster/systems/', 'tls/'],
  },
  {
    page: 'dsl',
    title: 'The DSL',
    summary: 'Write a flow in code.',
    sources: ['flow/', 'catalog/'],
  },
  {
    page: 'custom-processors',
    title: 'Custom processors',
    summary: 'Write a processor or a controller service in TypeScript, and test it alone.',
    sources: ['embedded/', 'common/socket-like', 'catalog/types'],
  },
  {
    page: 'compare',
    title: 'Comparing flows',
    summary: 'Run two revisions of a flow, or two engines, and get the differences as data.',
    sources: ['compare/'],
  },
  {
    page: 'runners',
    title: 'Test runners',
    summary: 'Set up Jest, Vitest or node:test, the report and the coverage thresholds.',
    sources: ['runners/', 'report/'],
  },
  {
    page: 'errors',
    title: 'Errors',
    summary: 'The codes and the details of the errors that the package raises.',
    sources: ['public-errors', 'common/errors', 'flow/problems', 'cluster/explain/', 'cluster/check/'],
  },
  {
    page: 'graph',
    title: 'A flow as data',
    summary: "The graph that the DSL and the readers make, and NiFi's flow definition.",
    sources: ['flow/graph', 'flow/drawing', 'formats/flow-definition'],
  },
  FACTORY_KIT,
];

/** `file` is a path under src. */
export function topicOf(file: string): Topic {
  const fit = ({ sources }: Topic): number =>
    Math.max(...sources.map((start) => (file.startsWith(start) ? start.length : -1)));
  return TOPICS.reduce((best, topic) => (fit(topic) > fit(best) ? topic : best));
}
