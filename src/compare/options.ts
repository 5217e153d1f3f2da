import type { CheckLimits, DeployOptions } from '../cluster/state/options';
import { engineNamed, milliseconds } from '../cluster/state/options';
import { TestkitError } from '../common/errors';
import { checkKinds, checkOptions, RECORD, TEXT, TEXTS, type Kind } from '../common/options';
import type { EngineName } from '../engines/engine';
import type { ClockOptions } from '../flow/moments';
import type { ExportedFlow } from '../formats/load';

/** What to compare. Give two `flows`, a `base`, or two `versions`, `images` or `engines`; these can be combined. */
export interface CompareOptions
  extends
    ClockOptions,
    CheckLimits,
    Pick<DeployOptions, 'engine' | 'image' | 'version' | 'nars' | 'python' | 'group' | 'enable' | 'standardEngine'> {
  /** One exported flow, or two, to run on `input`. */
  readonly flows?: readonly string[];
  /** A folder of sample files. It stands for the folder that the flow reads, or goes to its input port. */
  readonly input?: string;
  /** Without `flows`: flow tests, or folders that hold them. Default: the working directory. */
  readonly tests?: readonly string[];
  /** Only the flow tests whose name has this text. */
  readonly name?: string;
  /** A git revision. The first side runs each flow as that revision has it. */
  readonly base?: string;
  /** The version of NiFi for each side. */
  readonly versions?: readonly [before: string, after: string];
  /** The engine's image for each side. */
  readonly images?: readonly [before: string, after: string];
  /** The engine for each side. */
  readonly engines?: readonly [before: EngineName, after: EngineName];
  /** Names of attributes, headers and record fields, `content` for all content, and patterns for text. */
  readonly ignore?: readonly (string | RegExp)[];
  /** With `input`: the component that is sent the files. */
  readonly into?: string;
  /** With `input`: further places at which FlowFiles are compared, as `Name` or `Name:relationship`. */
  readonly from?: readonly string[];
  /** Values for the flows' parameters, on both sides. */
  readonly parameters?: Parameters<ExportedFlow['withParameters']>[0];
  /** With `input`: components to leave out. One that only one flow has is left out of that one. */
  readonly without?: readonly string[];
  /** With `input`: a folder of files for /tmp/resources. */
  readonly resources?: string;
  /** A folder into which the HTML report is written, as compare.html. */
  readonly report?: string;
  /** How many cases run at a time. Default 1. */
  readonly workers?: number;
}

const PAIR: Kind = {
  noun: 'exactly two values, one for each side',
  fits: (value) =>
    TEXTS.fits(value) && (value as string[]).filter(Boolean).length === 2 && (value as string[]).length === 2,
};
const KINDS = {
  flows: TEXTS,
  input: TEXT,
  tests: TEXTS,
  name: TEXT,
  base: TEXT,
  versions: PAIR,
  images: PAIR,
  engines: PAIR,
  ignore: { noun: 'an array of names and patterns', fits: Array.isArray },
  parameters: RECORD,
  without: TEXTS,
  from: TEXTS,
  report: TEXT,
  workers: { noun: 'a whole number above 0', fits: (value: unknown) => Number.isInteger(value) && Number(value) > 0 },
};
const FOR_INPUT = [
  'into',
  'from',
  'without',
  'enable',
  'standardEngine',
  'resources',
  'group',
  'waiting',
  'maxSkip',
  'nars',
  'python',
] as const;
const OTHERS = ['engine', 'image', 'version', 'now', 'timeZone', 'timeoutMs'];

export function checkCompareOptions(options: CompareOptions): void {
  checkOptions('compareFlows', options, [...new Set([...Object.keys(KINDS), ...FOR_INPUT, ...OTHERS])]);
  checkKinds('A comparison', options, KINDS);
  const { flows, input, tests, base, versions, images, engines, timeoutMs = 0 } = options;
  milliseconds(timeoutMs, 'timeoutMs');
  for (const engine of [...(engines ?? []), options.engine ?? []].flat()) engineNamed(engine, 'The engine');
  const refuse = (isWrong: unknown, message: string): void => {
    if (isWrong) throw new TestkitError('BAD_ARGUMENT', message);
  };
  refuse(flows && !input, 'Flows are compared on sample files. Name a folder of them as the input.');
  refuse(input && !(flows?.length === 1 || flows?.length === 2), 'An input needs one flow or two.');
  refuse(flows && (tests ?? options.name), 'Compare either flows on an input, or flow tests.');
  refuse(
    flows?.length === 2 && base !== undefined,
    'A base revision stands for the first flow, so give only one flow.',
  );
  refuse(
    flows?.length !== 2 && (base ?? versions ?? images ?? engines) === undefined,
    'Say what to compare: two flows, a base revision, or two versions, images or engines.',
  );
  refuse(
    versions && (images ?? options.image ?? options.version),
    'Give two versions without another version or an image.',
  );
  refuse(images && (options.image ?? options.version), 'Give two images without another image or a version.');
  refuse(engines && options.engine, 'Give two engines without another engine.');
  refuse(engines && options.image, 'An image is of one engine. With two engines, give two images.');
  for (const key of FOR_INPUT)
    refuse(
      !flows && options[key] !== undefined,
      `"${key}" is for flows on an input. A flow test says this in its file.`,
    );
}
