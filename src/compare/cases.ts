import { readFile } from 'node:fs/promises';
import { relative } from 'node:path';
import { engineFromEnvironment, engineNamed } from '../cluster/state/options';
import { TestkitError } from '../common/errors';
import { defined } from '../common/options';
import { epochMs } from '../common/real-time';
import { CAPABILITIES } from '../engines/capabilities';
import { findTestFiles } from '../flowtest/find';
import type { Settings } from '../flowtest/keys';
import { readFlowTests } from '../flowtest/read';
import { Source } from '../flowtest/source';
import { loadFlow, parseFlow, type ExportedFlow } from '../formats/load';
import { fileAtRevision } from './git';
import type { CompareOptions } from './options';
import { both, type Pair } from './pair';
import type { Side } from './run-side';
import { sampleSides } from './samples';
import { momentMs } from '../flow/moments';

export interface Case {
  readonly name: string;
  /** The file of the second side's flow. */
  readonly flow: string;
  /** A word where there is no need to run: the base revision lacks the flow, or has the same file. */
  sides(): Promise<Pair<Side> | 'new' | 'unchanged'>;
}

const MINUTE_MS = 60_000;

/** What a reader calls each side. */
export function sideNames({ flows, base, engines, versions, images }: CompareOptions): Pair<string> {
  const revisions = flows?.length === 2 ? flows : base === undefined ? undefined : [base, 'the working tree'];
  return both([0, 1], (side) =>
    [revisions?.[side], [engines?.[side], versions?.[side] ?? images?.[side]].filter(Boolean).join(' ')]
      .filter(Boolean)
      .join(' on '),
  );
}

/** Reads every test file, so that a mistake in one shows before anything starts. */
export function casesOf(options: CompareOptions): Case[] {
  const { flows, base, tests = ['.'], name = '' } = options;
  const loaded = new Map<string, ReturnType<typeof revisionsOf>>();
  const caseOf = (
    title: string,
    paths: Pair<string>,
    own: Settings,
    sidesOf: (sides: Pair<Side>) => Pair<Side>,
  ): Case => ({
    name: title,
    flow: relative('', paths[1]),
    async sides() {
      const settings = settingsOf(own, options);
      if (!loaded.has(own.flow)) loaded.set(own.flow, revisionsOf(paths, base));
      const { before, after, isUnchanged } = await loaded.get(own.flow)!;
      if (!before) return 'new';
      if (isUnchanged && !differsInEngine(options)) return 'unchanged';
      return sidesOf(both([before, after], (flow, side) => ({ flow, settings: settings[side], steps: [] })));
    },
  });
  if (flows) {
    const paths = [flows[0]!, flows.at(-1)!] as const;
    return [caseOf(`${paths[1]} on ${options.input}`, paths, { flow: paths[1] }, sampleSides(options))];
  }
  const files = findTestFiles(tests);
  const cases = files.flatMap((file) =>
    readFlowTests(new Source(file))
      .filter((test) => test.name.toLowerCase().includes(name.toLowerCase()))
      .map(({ name: title, settings, steps }) =>
        caseOf(`${file} › ${title}`, [settings.flow, settings.flow], settings, (sides) =>
          both(sides, (side) => ({ ...side, steps })),
        ),
      ),
  );
  if (cases.length > 0) return cases;
  const problem =
    files.length > 0
      ? `No test has "${name}" in its name.`
      : `There is no *.flowtest.yaml file in ${tests.join(' or ')}.`;
  throw new TestkitError('BAD_ARGUMENT', problem);
}

export function differsInEngine({ versions, images, engines }: CompareOptions): boolean {
  return (versions ?? images ?? engines) !== undefined;
}

async function revisionsOf(
  [first, second]: Pair<string>,
  base: string | undefined,
): Promise<{ before?: ExportedFlow; after: ExportedFlow; isUnchanged?: boolean }> {
  const after = await loadFlow(second);
  if (base === undefined) return { before: first === second ? after : await loadFlow(first), after };
  const old = await fileAtRevision(second, base);
  const before = old && parseFlow(old, { file: `${base}:${relative('', second)}` });
  return { before, after, isUnchanged: old?.equals(await readFile(second)) };
}

function settingsOf(own: Settings, options: CompareOptions): Pair<Settings> {
  const ownEngine = own.engine ?? engineFromEnvironment();
  const sides = both([0, 1], (side): Settings & Required<Pick<Settings, 'engine'>> => {
    const engine = engineNamed(options.engines?.[side] ?? options.engine ?? ownEngine, 'The engine');
    const chosen = defined({
      image: options.images?.[side] ?? options.image,
      version: options.versions?.[side] ?? options.version,
    });
    const { runsInProcess, versionOf } = CAPABILITIES[engine];
    // An engine that passed over the choice would be compared with itself.
    if (runsInProcess && chosen.image !== undefined)
      throw new TestkitError('BAD_ARGUMENT', `The engine "${engine}" has no image here. Choose the engine "nifi".`);
    if (runsInProcess && !/^\d+\.\d+\.\d+$/.test(chosen.version ?? '0.0.0'))
      throw new TestkitError('BAD_ARGUMENT', `"${chosen.version}" is not a version of NiFi, such as 2.3.0.`);
    // A file's image or version is of its own engine, and must not win over the choice.
    const kept = Object.keys(chosen).length > 0 || engine !== ownEngine ? { image: undefined, version: undefined } : {};
    const isForNifi = versionOf === 'itself' && options.versions === undefined;
    const parameters = { ...own.parameters, ...options.parameters } as Settings['parameters'];
    const now = options.now === undefined ? undefined : momentMs(options.now, 'The option "now"');
    const clock = defined({ now, timeZone: options.timeZone });
    return {
      ...own,
      ...kept,
      ...chosen,
      ...(isForNifi && options.version && { version: undefined }),
      ...clock,
      engine,
      parameters,
    };
  });
  if (own.timings === 'as-written' || !sides.every(({ engine }) => CAPABILITIES[engine].hasClock)) return sides;
  // From the start of a minute, both runs stay in the same one.
  const start = Math.ceil(epochMs() / MINUTE_MS) * MINUTE_MS;
  return both(sides, (settings) => ({ ...settings, now: settings.now ?? start }));
}
