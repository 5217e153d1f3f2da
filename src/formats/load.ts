import { createReadStream } from 'node:fs';
import { buffer } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { codeOf, messageOf } from '../common/errors';
import { checkObject, checkOptions, TEXT } from '../common/options';
import { withContextParameters, withParameters } from '../flow/edit/with-parameters';
import type { FlowGraph, FlowSource } from '../flow/graph';
import { freezeDeeply } from '../flow/graph-builder';
import type { ParameterValue } from '../flow/parts';
import { parseDocument } from './read/document';
import { LIMITS, unreadable } from './read/limits';
import { readGraph } from './read/read-graph';
import { NO_FILE } from '../flow/problems';

/** The options of `loadFlow` and `parseFlow`. */
export interface LoadOptions {
  /** Whose names a MiNiFi configuration uses: Java's (`nifi`) or those of MiNiFi C++. By default its content tells. */
  readonly dialect?: 'nifi' | 'minifi-cpp';
}

/** A flow that was read from a file. It is immutable, and prints nothing of what it holds. */
export class ExportedFlow implements FlowSource {
  readonly #graph: FlowGraph;

  constructor(graph: FlowGraph) {
    this.#graph = freezeDeeply(graph);
  }

  /** Gives a copy of the flow with these values for parameters and variables. A sensitive parameter stays sensitive. */
  withParameters(
    values: Readonly<Record<string, ParameterValue>>,
    options: {
      /** The name of the one parameter context to change. Default: all of them. */
      readonly context?: string;
    } = {},
  ): ExportedFlow {
    checkObject('.withParameters()', 'values by name', values);
    checkOptions('.withParameters()', options, { context: TEXT });
    const { context } = options;
    return new ExportedFlow(
      context === undefined ? withParameters(this.#graph, values) : withContextParameters(this.#graph, context, values),
    );
  }

  toGraph(): FlowGraph {
    return this.#graph;
  }
}

/**
 * Reads a flow definition, a Registry snapshot, `flow.json(.gz)`, an XML template or a MiNiFi configuration.
 *
 * @example
 * const orders = await loadFlow('flows/orders.json');
 * await cluster.deployFlow(orders.withParameters({ region: 'eu' }));
 * @see node_modules/nifi-testkit/docs/exported-flows.md
 */
export async function loadFlow(path: string | URL, options: LoadOptions = {}): Promise<ExportedFlow> {
  const file = typeof path === 'string' ? path : fileURLToPath(path);
  // One byte past the limit is enough to refuse a file of any size.
  const content = await buffer(createReadStream(file, { end: LIMITS.bytes, highWaterMark: 1 << 20 })).catch(
    (error: unknown) => {
      const isAbsent = codeOf(error) === 'ENOENT';
      const reason = isAbsent ? `there is no such file (the working directory is ${process.cwd()})` : messageOf(error);
      throw unreadable(file, undefined, reason, error);
    },
  );
  return parseFlow(content, { file, ...options });
}

/** `loadFlow` for content that is already in memory. */
export function parseFlow(
  content: string | Uint8Array,
  options: LoadOptions & {
    /** What error messages call the content. */
    readonly file?: string;
  } = {},
): ExportedFlow {
  checkOptions('Loading a flow', options, ['dialect', 'file']);
  const { file = NO_FILE, dialect } = options;
  return new ExportedFlow(readGraph(parseDocument(content, file), file, dialect));
}
