import { inWordsOf } from '../common/advice';
import { codeOf, messageOf, TestkitError } from '../common/errors';
import { printable } from '../common/printable';
import { counted } from '../common/text';
import type { FlowGraph } from '../flow/graph';
import { invalidFlow } from '../flow/problems';
import { loadFlow, type ExportedFlow } from '../formats/load';
import { promptEdits } from '../feed/file-sources';
import { editedGraph, graphFrom, say, withCluster, type FlowOptions } from './flow-options';

const BY_NAME = ['param', 'secret', 'enable', 'standardEngine', 'without'] as const;

/** The command `validate`. All files go to one cluster, which uses its engine again for each. */
export async function validate(given: readonly string[], options: FlowOptions): Promise<void> {
  const paths = [...new Set(given)];
  const errors: unknown[] = [];
  const fail = (error: unknown): void => {
    if (paths.length === 1) throw error;
    errors.push(error);
    say(printable(inWordsOf('command line', messageOf(error))));
  };
  const graphs =
    paths.length === 1
      ? new Map([[paths[0]!, await graphFrom(paths[0]!, options)]])
      : await graphsFrom(paths, options, fail);
  await withCluster(options, async (cluster, deploy) => {
    for (const [path, graph] of graphs) {
      await cluster
        .validateFlow({ toGraph: () => graph }, { ...deploy, ...promptEdits(graph, say) })
        .then((problems) => {
          if (problems.length > 0) throw invalidFlow(problems, `${path} is not valid`);
          console.log(`${path} is valid.`);
        })
        .catch((error: unknown) => fail(paths.length === 1 || isInvalid(error) ? error : about(path, error)));
    }
  });
  if (errors.length === 0) return;
  const invalid = errors.filter(isInvalid).length;
  const unjudged = errors.length > invalid ? `, ${errors.length - invalid} could not be judged` : '';
  const total = `${counted(paths.length, 'file')}: ${paths.length - errors.length} valid, ${invalid} not valid${unjudged}.`;
  throw new TestkitError(unjudged ? 'BAD_ARGUMENT' : 'INVALID_FLOW', total);
}

/** An option that names something counts for the flows that have it. One that fits no flow is a mistake. */
async function graphsFrom(
  paths: readonly string[],
  options: FlowOptions,
  fail: (error: unknown) => void,
): Promise<Map<string, FlowGraph>> {
  const flows = new Map<string, ExportedFlow>();
  for (const path of paths) await loadFlow(path).then((flow) => flows.set(path, flow), fail);
  const errorOf = (flow: ExportedFlow, some: FlowOptions): unknown => {
    try {
      return void editedGraph(flow, some);
    } catch (error) {
      return error;
    }
  };
  const has = (flow: ExportedFlow, key: (typeof BY_NAME)[number], value: string): boolean =>
    !messageOf(errorOf(flow, { [key]: [value] }) ?? '').startsWith('The flow has no ');
  const [first] = flows.values();
  for (const key of BY_NAME) {
    for (const value of options[key] ?? [])
      if (first && ![...flows.values()].some((flow) => has(flow, key, value))) throw errorOf(first, { [key]: [value] });
  }
  const graphs = new Map<string, FlowGraph>();
  for (const [path, flow] of flows) {
    const own = BY_NAME.map((key) => [key, options[key]?.filter((value) => has(flow, key, value))] as const);
    try {
      graphs.set(path, editedGraph(flow, { ...options, ...Object.fromEntries(own) }));
    } catch (error) {
      fail(about(path, error));
    }
  }
  return graphs;
}

function isInvalid(error: unknown): boolean {
  return codeOf(error) === 'INVALID_FLOW';
}

function about(path: string, cause: unknown): Error {
  return new Error(`${path}: ${messageOf(cause)}`, { cause });
}
