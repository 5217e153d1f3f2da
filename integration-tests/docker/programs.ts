import { spawn, type SpawnOptions } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';

export const ONE_TEST = join(__dirname, 'programs/one-test.js');

/** A temporary folder for the runs that a test starts. */
export function scratch() {
  const path = mkdtempSync(join(tmpdir(), 'run-'));
  const leftovers = () => readdirSync(path).filter((name) => name.startsWith('nifi-testkit'));
  return { path, leftovers, [Symbol.dispose]: () => rmSync(path, { recursive: true, force: true }) };
}

/** Starts a run of its own, in a process group of its own, and resolves when its test has passed. */
export async function startRun(args: string[], env: object, options: SpawnOptions = {}) {
  const unset = { JEST_WORKER_ID: undefined, NIFI_TESTKIT_KEEP_WARM_MS: undefined };
  const child = spawn(process.execPath, args, {
    detached: true,
    env: { ...process.env, ...unset, ...env },
    ...options,
  });
  const exit = once(child, 'exit').then(([code]) => code);
  const complaints = text(child.stderr);
  const [line] = await Promise.race([
    once(createInterface({ input: child.stdout }), 'line'),
    complaints.then((message) => Promise.reject(new Error(message))),
  ]);
  const { container, pid } = JSON.parse(line);
  return { child, exit, complaints, container, pid, [Symbol.dispose]: () => child.kill('SIGKILL') };
}

/** The first child. The keeper is that of the process that first needed one. */
export function childOf(pid: number): number {
  return parseInt(readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8'));
}
