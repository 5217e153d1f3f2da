import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { extname, join } from 'node:path';
import { codeOf, messageOf, TestkitError } from '../common/errors';
import { RECORD, TEXT } from '../common/options';

// A golden folder is a stored format. fixtures/stored-golden has a sample of each version.

const INDEX = 'golden.json';
const VERSION = 1;
/** Git on Windows would otherwise change the line ends of the contents. */
const GIT_ATTRIBUTES = '.gitattributes';
const PLAIN_NAME = /^[^./\\:\0][^/\\:\0]*$/;

/** One output file or FlowFile, without what changes on each run. */
export interface GoldenItem {
  readonly name: string;
  /** An output file has none. */
  readonly attributes?: Readonly<Record<string, string>>;
  /** What `content` holds, if not the content itself. */
  readonly storedAs?: 'records' | 'sha256';
  readonly content: Buffer;
}

type Entry = Omit<GoldenItem, 'content'> & { readonly file: string };

/** Undefined if there is no golden folder here. */
export function readGolden(folder: string): GoldenItem[] | undefined {
  return readIndex(folder)?.map(({ file, name, attributes, storedAs }) => {
    try {
      return { name, attributes, storedAs, content: readFileSync(join(folder, file)) };
    } catch (error) {
      throw damaged(folder, codeOf(error) === 'ENOENT' ? `${file} is missing` : messageOf(error));
    }
  });
}

/** Replaces the files that the index lists, and no others. If it fails, the folder is as it was. */
export function writeGolden(folder: string, items: readonly GoldenItem[]): void {
  const ours = new Set([INDEX, ...(readIndex(folder) ?? []).map(({ file }) => file)]);
  mkdirSync(folder, { recursive: true });
  const present = readdirSync(folder);
  const freeName = namer([INDEX, ...present.filter((name) => !ours.has(name))]);
  const files = new Map<string, string | Buffer>(
    present.includes(GIT_ATTRIBUTES) ? [] : [[GIT_ATTRIBUTES, '* -text\n']],
  );
  const entries = items.map(({ content, ...item }): Entry => {
    const file = freeName(item.name + { records: '.json', sha256: '.sha256', '': '' }[item.storedAs ?? '']);
    files.set(file, content);
    return { file, ...item };
  });
  files.set(INDEX, `${JSON.stringify({ nifiTestkitGolden: VERSION, items: entries }, undefined, 2)}\n`);

  const work = mkdtempSync(join(folder, '.update-'));
  const moved: [from: string, to: string][] = [];
  const move = (from: string, to: string): void => {
    renameSync(from, to);
    moved.unshift([from, to]);
  };
  try {
    for (const [name, content] of files) writeFileSync(join(work, `new-${name}`), content);
    for (const name of present) if (ours.has(name)) move(join(folder, name), join(work, `old-${name}`));
    for (const name of files.keys()) move(join(work, `new-${name}`), join(folder, name));
  } catch (cause) {
    // If this fails too, the old files stay in `work`.
    for (const [from, to] of moved) renameSync(to, from);
    rmSync(work, { recursive: true });
    throw new TestkitError('BAD_ARGUMENT', `Could not write ${folder}, which is unchanged: ${messageOf(cause)}`, {
      cause,
    });
  }
  rmSync(work, { recursive: true });
}

function readIndex(folder: string): Entry[] | undefined {
  if (!existsSync(join(folder, INDEX))) return undefined;
  let index: { nifiTestkitGolden?: unknown; items?: unknown } | null;
  try {
    index = JSON.parse(new TextDecoder().decode(readFileSync(join(folder, INDEX)))) as typeof index;
  } catch (error) {
    throw damaged(folder, `${INDEX} is not JSON (${messageOf(error)})`);
  }
  const version = index?.nifiTestkitGolden;
  if (typeof version !== 'number')
    throw new TestkitError('BAD_ARGUMENT', `${join(folder, INDEX)} is not nifi-testkit's. Name another folder.`);
  if (version !== VERSION)
    throw new TestkitError(
      'BAD_ARGUMENT',
      `${folder} has version ${version} of the golden format. Upgrade nifi-testkit.`,
    );
  if (Array.isArray(index!.items) && index!.items.every(isEntry)) return index!.items;
  throw damaged(folder, `each of the "items" in ${INDEX} needs a "name", and a "file" in this folder`);
}

function isEntry(value: unknown): value is Entry {
  const { file, name, attributes = {} } = (value ?? {}) as Partial<Entry>;
  const areTexts = RECORD.fits(attributes) && [file, name, ...Object.values(attributes)].every(TEXT.fits);
  return areTexts && PLAIN_NAME.test(file!);
}

function damaged(folder: string, reason: string): TestkitError {
  const advice = 'Restore the folder, or delete it and run the test again';
  return new TestkitError('BAD_ARGUMENT', `The golden folder ${folder} is damaged: ${reason}. ${advice}.`);
}

/** Gives names that every system allows, and that differ in more than letter case. */
function namer(reserved: readonly string[]): (wanted: string) => string {
  const taken = new Set(reserved.map((name) => name.toLowerCase()));
  const counts = new Map<string, number>();
  return (wanted) => {
    const safe = wanted
      .replace(/[<>]/g, '')
      .replace(/[^\w.=-]+/g, '_')
      .slice(-100)
      .replace(/^(?=\.|$|(con|prn|aux|nul|com\d|lpt\d)(\.|$))|(?<=\.)$/gi, '_');
    const extension = extname(safe);
    for (let count = (counts.get(safe) ?? 0) + 1; ; count++) {
      const name = count === 1 ? safe : `${safe.slice(0, safe.length - extension.length)}-${count}${extension}`;
      if (taken.has(name.toLowerCase())) continue;
      taken.add(name.toLowerCase());
      counts.set(safe, count);
      return name;
    }
  };
}
