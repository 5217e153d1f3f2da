import { extensionsOf } from '../../flow/extensions';
import type { FlowGraph } from '../../flow/graph';
import { CUT_OFF } from '../../common/text';

const MASK = '********';
const SHORTEST_PIECE = 3;

/** The sensitive values of a cluster's flows, to keep them out of all that it shows. */
export class Secrets {
  readonly #values = new Set<string>();

  learn(graph: FlowGraph): void {
    const parameters = graph.parameterContexts.flatMap((context) =>
      context.parameters.filter(({ sensitive }) => sensitive).map(({ value }) => value),
    );
    const properties = extensionsOf(graph).flatMap((node) =>
      (node.sensitiveProperties ?? []).map((name) => node.properties[name]),
    );
    const proxies = graph.remoteGroups.map(({ settings }) => settings?.['proxyPassword']?.toString());
    for (const value of [...parameters, ...properties, ...proxies]) {
      // A reference to a parameter is no secret, and helps to find the fault.
      if (value && !/^#\{[^}]*\}$/.test(value)) for (const form of formsOf(value)) this.#values.add(form);
    }
  }

  /** A copy of plain data, with each secret masked in every string. */
  mask<T>(data: T): T {
    if (this.#values.size === 0) return data;
    const longestFirst = [...this.#values].sort((first, second) => second.length - first.length);
    const maskText = (text: string): string =>
      longestFirst.reduce((masked, value) => maskCutOff(masked.replaceAll(value, MASK), value), text);
    const visit = (value: unknown, key?: string): unknown => {
      if (typeof value === 'string') return key !== undefined && STRUCTURAL.test(key) ? value : maskText(value);
      if (ArrayBuffer.isView(value)) return Buffer.from(this.#maskBytes(value as Uint8Array, longestFirst), 'latin1');
      if (Array.isArray(value)) return value.map((item) => visit(item, key));
      if (typeof value !== 'object' || value === null) return value;
      // The names of attributes are the user's, so none of them is structural.
      return Object.fromEntries(
        Object.entries(value).map(([name, field]) => [name, visit(field, key === 'attributes' ? undefined : name)]),
      );
    };
    return visit(data) as T;
  }

  #maskBytes(bytes: Uint8Array, values: readonly string[]): string {
    const raw = (data: Uint8Array | string): string => Buffer.from(data).toString('latin1');
    return values.reduce((masked, value) => masked.replaceAll(raw(value), MASK), raw(bytes));
  }
}

/**
 * As JSON and YAML write it, and in lower case, as a host name is shown. A secret of several lines, such as a key, is
 * also indented and logged line by line.
 */
function formsOf(secret: string): string[] {
  const lines = secret.includes('\n') ? secret.split('\n').map((line) => line.trim()) : [];
  return [secret, ...[secret.toLowerCase(), ...lines].filter(({ length }) => length >= SHORTEST_PIECE)].flatMap(
    (text) => [text, JSON.stringify(text).slice(1, -1), text.replaceAll("'", "''")],
  );
}

/** A long content is quoted up to a limit, which may fall inside a secret. */
function maskCutOff(text: string, secret: string): string {
  const parts = text.split(CUT_OFF);
  const masked = parts.slice(0, -1).map((part) => {
    let length = Math.min(secret.length, part.length);
    while (length >= SHORTEST_PIECE && !part.endsWith(secret.slice(0, length))) length--;
    return length < SHORTEST_PIECE ? part : part.slice(0, -length) + MASK;
  });
  return [...masked, parts.at(-1)].join(CUT_OFF);
}

/** Fields that are ours, and that a short secret such as `1` would otherwise break. */
const STRUCTURAL = /^(id|kind|level|fate|type|\w+Ids?|\w+Uuid)$/;
