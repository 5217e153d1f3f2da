import { defined } from '../../common/options';
import { extensionsOf } from '../../flow/extensions';
import type { FlowGraph } from '../../flow/graph';
import { parameterOf, type ParameterValue } from '../../flow/parts';
import { CUT_OFF } from '../../common/text';
import { formsOf, SHORTEST_PIECE } from './secret-forms';

const MASK = '********';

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
      // A reference to a parameter is no secret, and helps to find the cause.
      if (value && !/^#\{[^}]*\}$/.test(value)) this.#add(value);
    }
  }

  /** Settings such as `env` as text. Those that are a `Secret` are masked from now on. */
  reveal(
    settings: Readonly<Record<string, ParameterValue>> | undefined,
    option: string,
  ): Record<string, string> | undefined {
    const entries = Object.entries(defined(settings ?? {})).map(([name, given]) => {
      const { value = '', sensitive } = parameterOf(name, given, `In "${option}", the entry`);
      if (sensitive && value !== '') this.#add(value);
      return [name, value] as const;
    });
    return settings && Object.fromEntries(entries);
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
      // The names of attributes are the user's, so none of them is structural, and any may hold a secret.
      return Object.fromEntries(
        Object.entries(value).map(([name, field]) =>
          key === 'attributes' ? [maskText(name), visit(field)] : [name, visit(field, name)],
        ),
      );
    };
    return visit(data) as T;
  }

  #add(secret: string): void {
    for (const form of formsOf(secret)) this.#values.add(form);
  }

  #maskBytes(bytes: Uint8Array, values: readonly string[]): string {
    const raw = (data: Uint8Array | string): string => Buffer.from(data).toString('latin1');
    return values.reduce((masked, value) => masked.replaceAll(raw(value), MASK), raw(bytes));
  }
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
