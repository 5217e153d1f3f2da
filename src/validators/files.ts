import { groupBy } from '../common/collections';
import { TestkitError } from '../common/errors';
import { checkObject, checkOptions, FLAG } from '../common/options';
import { contentMatcher, type ContentMatcher, type ExpectedContent } from './content';
import { counted, listed, SHOWN_ITEMS } from '../common/text';
import { describeFiles } from './describe';
import type { MatchOptions, Mismatch, OutputFile, OutputValidator } from './validator';

/** Files by content, whatever their names: each expected content needs a file of its own. */
export class MultiFileOutputValidator implements OutputValidator {
  readonly atLeast: boolean;
  readonly #matchers: readonly ContentMatcher[];

  constructor(contents: readonly ExpectedContent[], options: MatchOptions = {}) {
    checkOptions(new.target.name, options, { atLeast: FLAG });
    if (!Array.isArray(contents))
      throw new TestkitError('BAD_ARGUMENT', `${new.target.name} takes an array of contents.`);
    this.atLeast = options.atLeast ?? false;
    this.#matchers = contents.map(contentMatcher);
  }

  async validate(files: readonly OutputFile[]): Promise<Mismatch | undefined> {
    const matchers = this.#matchers;
    const { missing, spare } = await pair(matchers, files);
    if (missing.length === 0 && (this.atLeast || spare.length === 0)) return undefined;
    const descriptions = (each: readonly ContentMatcher[]): string =>
      listed(
        each.slice(0, SHOWN_ITEMS).map(({ description }) => description),
        each.length,
      );
    const wanted = `${this.atLeast ? 'at least' : 'exactly'} ${counted(matchers.length, 'file')}: ${descriptions(matchers)}`;
    const lacks = matchers.length > 1 && missing.length > 0 ? `; missing: ${descriptions(missing)}` : '';
    const extra =
      files.length > 1 && spare.length > 0 && !this.atLeast
        ? `; not expected: ${listed(spare.map(({ name }) => name))}`
        : '';
    return {
      expected: matchers.length === 0 ? 'no files' : wanted,
      received: (await describeFiles(files)) + lacks + extra,
      contents: missing.length === 1 && spare.length === 1 ? await missing[0]!.difference(spare[0]!) : undefined,
    };
  }
}

/** Exactly one file, with exactly this content. */
export class SingleFileOutputValidator extends MultiFileOutputValidator {
  constructor(content: ExpectedContent) {
    super([content]);
  }
}

/** Exactly this many files, all empty. */
export class EmptyFilesOutputValidator extends MultiFileOutputValidator {
  constructor(count = 1, options: MatchOptions = {}) {
    if (!Number.isInteger(count) || count < 1)
      throw new TestkitError('BAD_ARGUMENT', `The number of empty files must be 1 or more, not ${count}.`);
    super(
      Array.from({ length: count }, () => ''),
      options,
    );
  }
}

/** No file, although the flows have run and read all their input. */
export class NoOutputValidator extends MultiFileOutputValidator {
  constructor() {
    super([]);
  }
}

/**
 * Files by their paths under /tmp/output.
 *
 * @example
 * new NamedFilesOutputValidator({ 'done/a.txt': 'exactly this', 'failed/b.txt': /a pattern/ });
 */
export class NamedFilesOutputValidator implements OutputValidator {
  readonly atLeast: boolean;
  readonly #matchers: ReadonlyMap<string, ContentMatcher>;

  constructor(contents: Readonly<Record<string, ExpectedContent>>, options: MatchOptions = {}) {
    checkOptions(new.target.name, options, { atLeast: FLAG });
    checkObject(new.target.name, 'contents by name', contents);
    this.atLeast = options.atLeast ?? false;
    this.#matchers = new Map(Object.entries(contents).map(([name, content]) => [name, contentMatcher(content)]));
  }

  async validate(files: readonly OutputFile[]): Promise<Mismatch | undefined> {
    const matchers = this.#matchers;
    const names = new Set(files.map(({ name }) => name));
    const wrong: OutputFile[] = [];
    for (const file of files) if ((await matchers.get(file.name)?.matches(file)) === false) wrong.push(file);
    const differences = Object.entries({
      missing: [...matchers.keys()].filter((name) => !names.has(name)),
      'not expected': this.atLeast ? [] : [...names].filter((name) => !matchers.has(name)),
      'wrong content': wrong.map(({ name }) => name),
    }).flatMap(([label, which]) => (which.length > 0 ? `; ${label}: ${listed(which)}` : []));
    if (differences.length === 0) return undefined;
    const wanted = listed([...matchers].map(([name, { description }]) => `${name} (${description})`));
    return {
      expected: `${this.atLeast ? 'at least' : 'exactly'} ${counted(matchers.size, 'file')}: ${wanted}`,
      received: (await describeFiles(files)) + differences.join(''),
      contents: wrong[0] && (await matchers.get(wrong[0].name)!.difference(wrong[0])),
    };
  }
}

/** Pairs as many expected contents as possible with a file of their own. */
async function pair(
  matchers: readonly ContentMatcher[],
  files: readonly OutputFile[],
): Promise<{ missing: ContentMatcher[]; spare: OutputFile[] }> {
  const exact = groupBy(
    matchers.filter((matcher) => matcher.digest !== undefined),
    (matcher) => matcher.digest!(),
  );
  const rest: OutputFile[] = [];
  for (const file of files) if (exact.size === 0 || !exact.get(await file.sha256())?.pop()) rest.push(file);

  // One file may fit several patterns, so an earlier pattern gives up its file if it can take another.
  const owners = new Map<OutputFile, ContentMatcher>();
  const place = async (matcher: ContentMatcher, tried: Set<OutputFile>): Promise<boolean> => {
    for (const isFree of [true, false]) {
      for (const file of rest) {
        if (owners.has(file) === isFree || tried.has(file) || !(await matcher.matches(file))) continue;
        if (!isFree && !(await place(owners.get(file)!, tried.add(file)))) continue;
        owners.set(file, matcher);
        return true;
      }
    }
    return false;
  };
  const missing = [...exact.values()].flat();
  // A file that could not be freed for one pattern cannot be for the next, unless a file has been reassigned since.
  const tried = new Set<OutputFile>();
  for (const matcher of matchers.filter((each) => each.digest === undefined)) {
    if (await place(matcher, tried)) tried.clear();
    else missing.push(matcher);
  }
  return { missing, spare: rest.filter((file) => !owners.has(file)) };
}
