import { appendFileSync, mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { threadId } from 'node:worker_threads';
import type { Entry } from './entries';

/** The reporter sets this variable before the workers start, so they inherit it. */
const VARIABLE = 'NIFI_TESTKIT_SPOOL';

export const REPORT_FOLDER = 'nifi-testkit-report';

/** A temporary folder through which the workers of a run reach its reporter. */
export interface Spool {
  readonly folder: string;
  readonly tracesAll: boolean;
}

export function openSpool(tracesAll: boolean): void {
  const spool: Spool = { folder: mkdtempSync(join(tmpdir(), 'nifi-testkit-spool-')), tracesAll };
  process.env[VARIABLE] = JSON.stringify(spool);
}

/** Gives undefined where no reporter listens. */
export function findSpool(): Spool | undefined {
  return process.env[VARIABLE] ? (JSON.parse(process.env[VARIABLE]) as Spool) : undefined;
}

export function addEntry({ folder }: Spool, entry: Entry): void {
  appendFileSync(join(folder, `${process.pid}-${threadId}`), `${JSON.stringify(entry)}\n`);
}

/** Gives all entries, and removes the folder. */
export function closeSpool(): Entry[] {
  const spool = findSpool();
  delete process.env[VARIABLE];
  if (!spool) return [];
  // A killed worker may have left an unfinished last line.
  const lines = readdirSync(spool.folder).flatMap((name) =>
    readFileSync(join(spool.folder, name), 'utf8').split('\n').slice(0, -1),
  );
  rmSync(spool.folder, { recursive: true });
  return lines.map((line) => JSON.parse(line) as Entry);
}
