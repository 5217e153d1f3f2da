import { JavaException } from '../java/errors';
import { trim } from '../java/strings';
import { systemProperty } from './system-properties';

/** A parameter as an expression sees it; `undefined` if the context has none of that name. */
export type ParameterLookup = (
  name: string,
) => { readonly value?: string | null | undefined; readonly sensitive?: boolean | undefined } | undefined;

export interface Counter {
  next: bigint;
}

export type Values = Readonly<Record<string, string | undefined>>;

/** What an expression can read. A name is looked up in `extra`, `flowFile`, `attributes`, `env` and Java's system properties, in that order. */
export interface ExpressionScope {
  readonly attributes?: Values | undefined;
  /** Values that the processor adds, such as ReplaceText's `$1` or RouteText's `line`. */
  readonly extra?: Values | undefined;
  /** The facts about a FlowFile that NiFi offers beside its attributes. Times are epoch milliseconds. */
  readonly flowFile?:
    | {
        readonly id: number | string;
        readonly size: number;
        readonly entryDate: number;
        readonly lineageStartDate: number;
        readonly lastQueueDate?: number | undefined;
      }
    | undefined;
  /** What `now()` reads, and the default time zone. Without it, they are the real time and UTC. */
  readonly clock?: { now(): number; readonly timeZone: string } | undefined;
  /** Environment variables. */
  readonly env?: Values | undefined;
  readonly hostname?: string | undefined;
  /** What `getStateValue` reads. Without it that function fails, as in NiFi. */
  readonly state?: Values | undefined;
  /** What `nextInt` counts on. The components of one flow share it. */
  readonly counter?: Counter | undefined;
  readonly parameters?: ParameterLookup | undefined;
  /** For the functions that log an error and still give a result. */
  readonly logError?: ((message: string) => void) | undefined;
}

type FlowFileFacts = NonNullable<ExpressionScope['flowFile']>;

const FACTS = new Map<string, (flowFile: FlowFileFacts) => number | string>([
  ['flowFileId', ({ id }) => id],
  ['fileSize', ({ size }) => size],
  ['entryDate', ({ entryDate }) => entryDate],
  ['lineageStartDate', ({ lineageStartDate }) => lineageStartDate],
  ['lastQueueDate', ({ lastQueueDate, entryDate }) => lastQueueDate ?? entryDate],
  ['queueDateIndex', () => 0],
]);

export function ownValue(values: Values | undefined, name: string): string | undefined {
  return values && Object.hasOwn(values, name) ? values[name] : undefined;
}

export function lookUp({ extra, flowFile, attributes, env }: ExpressionScope, name: string): string | null {
  const fact = flowFile && FACTS.get(name)?.(flowFile).toString();
  const value = ownValue(extra, name) ?? fact ?? ownValue(attributes, name);
  if (value === undefined && trim(name) === '') throw new JavaException('the name of an attribute is blank');
  return value ?? ownValue(env, trim(name)) ?? systemProperty(trim(name)) ?? null;
}

/** The names that `anyMatchingAttribute` and `allMatchingAttributes` search. */
export function namesIn({ extra = {}, flowFile, attributes = {} }: ExpressionScope): string[] {
  return [...new Set([...Object.keys(extra), ...(flowFile ? FACTS.keys() : []), ...Object.keys(attributes)])];
}
