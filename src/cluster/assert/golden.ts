import { relative, resolve } from 'node:path';
import { types } from 'node:util';
import { advice } from '../../common/advice';
import { TestkitError } from '../../common/errors';
import { checkKind, checkKinds, checkOptions, FLAG, TEXT, TEXTS } from '../../common/options';
import { epochMs } from '../../common/real-time';
import { extensionsOf } from '../../flow/extensions';
import { goldenMismatch, sorted } from '../../golden/compare';
import { readGolden, writeGolden, type GoldenItem } from '../../golden/folder';
import { readable, steadier } from '../../golden/steady';
import type { Mismatch, OutputValidator } from '../../validators/validator';
import type { ClusterState } from '../state/cluster-state';
import { historyOf } from '../state/history';
import { CHECK_LIMITS, type CheckLimits } from '../state/options';
import type { FlowFilesJudge } from './all-flow-files';

/** A larger file is stored as its digest. */
const MAX_STORED_BYTES = 16 * 1024 * 1024;
/** For a time that is cut to the minute, and for an engine whose clock is a little off. */
const MARGIN_MS = 120_000;

/**
 * How output is compared with a golden folder, which holds the output of an earlier run.
 *
 * @see node_modules/nifi-testkit/docs/golden.md
 */
export interface GoldenOptions extends CheckLimits {
  /** Attributes to leave out. */
  readonly ignore?: readonly string[];
  /** Text that changes on each run, in contents, names and attributes. It is stored as `<masked>`. */
  readonly mask?: readonly RegExp[];
  /** Rewrites the folder. Default: whether the runner updates snapshots, or `NIFI_TESTKIT_UPDATE` is 1. */
  readonly update?: boolean;
}

/** How the FlowFiles of a component are compared with a golden folder. */
export interface FlowFileGoldenOptions extends GoldenOptions {
  /** The relationship by which they left. Default: the main one, such as `success`. */
  readonly relationship?: string;
}

/** Which folders may be written, in the words of Jest and Vitest. */
export type UpdateMode = 'all' | 'new' | 'none';

const isSet = (name: string): boolean => !/^(|0|false)$/i.test(process.env[name] ?? '');

/** One comparison with a golden folder. Its judges only read: call `save` once the check has passed. */
export class GoldenCheck {
  readonly #state: ClusterState;
  readonly #folder: string;
  readonly #options: GoldenOptions;
  readonly #stored: readonly GoldenItem[] | undefined;
  readonly #isUpdate: boolean;
  #toSave: readonly GoldenItem[] | undefined;

  /** `more` names the caller's further options. */
  constructor(
    state: ClusterState,
    folder: string,
    options: GoldenOptions,
    more: readonly string[] = [],
    mode?: UpdateMode,
  ) {
    checkKind('The path of a golden folder', folder || undefined, TEXT);
    checkOptions('A golden check', options, ['ignore', 'mask', 'update', ...more, ...CHECK_LIMITS]);
    const mask = {
      noun: 'an array of regular expressions',
      fits: (all: unknown) => Array.isArray(all) && all.every(types.isRegExp),
    };
    checkKinds('A golden check', options, { ignore: TEXTS, mask, update: FLAG });
    this.#state = state;
    this.#folder = relative('', resolve(folder)) || '.';
    this.#options = options;
    this.#stored = readGolden(this.#folder);
    const isAsked =
      mode === 'all' || isSet('NIFI_TESTKIT_UPDATE') || process.execArgv.includes('--test-update-snapshots');
    this.#isUpdate = options.update ?? isAsked;
    if (!this.#stored && !this.#isUpdate && (mode === 'none' || isSet('CI'))) {
      const message = `There is no golden folder ${this.#folder}, and none is written in CI. Run the test on your own machine, and commit the folder.`;
      throw new TestkitError('CHECK_FAILED', message);
    }
  }

  readonly judge: FlowFilesJudge = (flowFiles) =>
    this.#compare(
      'FlowFile',
      flowFiles.map(({ attributes, content }) => ({ name: attributes['filename'] ?? '', attributes, content })),
    );

  readonly validator: OutputValidator = {
    atLeast: false,
    validate: async (files) => {
      const items: GoldenItem[] = [];
      for (const file of files) {
        const { name } = file;
        if (file.size <= MAX_STORED_BYTES) items.push({ name, content: await file.bytes() });
        else items.push({ name, storedAs: 'sha256', content: Buffer.from(`${await file.sha256()}\n`) });
      }
      return this.#compare('file', items);
    },
  };

  save(): void {
    if (!this.#toSave) return;
    writeGolden(this.#folder, this.#toSave);
    process.stderr.write(`${this.#stored ? 'Updated' : 'Wrote'} ${this.#folder}. Read it, and commit it.\n`);
  }

  #compare(noun: string, items: readonly GoldenItem[]): Mismatch | undefined {
    const stored = this.#stored;
    const steady = this.#steadier();
    const received = sorted(
      items.map((item) => {
        const { content, ...rest } = readable(item);
        return steady({ ...this.#state.secrets.mask(rest), content: Buffer.from(this.#state.secrets.mask(content)) });
      }),
    );
    const mismatch = stored && goldenMismatch(this.#folder, noun, stored.map(steady), received);
    this.#toSave = undefined;
    if (stored && !mismatch) return undefined;
    if (mismatch && !this.#isUpdate)
      return { ...mismatch, received: `${mismatch.received}\n  If the change is meant, ${advice('updateGolden')}.` };
    // A golden folder of nothing would pass for ever on a flow that does nothing.
    if (received.length === 0) return { expected: `${noun}s to write to ${this.#folder}`, received: `no ${noun}s` };
    this.#toSave = received;
    return undefined;
  }

  #steadier(): (item: GoldenItem) => GoldenItem {
    const { time, deployments } = this.#state;
    const { given } = historyOf(this.#state);
    const { ignore = [], mask = [] } = this.#options;
    const settings = deployments.map(({ flow: { graph } }) => [
      extensionsOf(graph).map(({ properties }) => properties),
      graph.parameterContexts.map(({ parameters }) => parameters),
    ]);
    const stored = (this.#stored ?? []).map(({ content, ...rest }) => `${JSON.stringify(rest)} ${content.toString()}`);
    return steadier({
      fixed: [...given.texts(), JSON.stringify(settings), ...stored],
      periods: [
        [given.realStartMs - MARGIN_MS, epochMs() + MARGIN_MS],
        [given.clockStartMs - MARGIN_MS, time.nowMs + MARGIN_MS],
      ],
      timeZone: time.timeZone ?? 'UTC',
      ignore,
      mask,
    });
  }
}
