import { readdir, readFile } from 'node:fs/promises';

/** A file of /proc about one process, or nothing if the process has ended. */
export function readOfProcess(pid: string, name: string): Promise<string> {
  return readFile(`/proc/${pid}/${name}`, 'latin1').catch(() => '');
}

/**
 * The ids of each container's processes; none for one that does not share the helper's process namespace.
 * A container's id is in the paths that the daemon mounts into it, which any process may read.
 */
export async function pidsOf(containerIds: readonly string[]): Promise<string[][]> {
  const pids = (await readdir('/proc')).filter(Number);
  const mounts = await Promise.all(pids.map((pid) => readOfProcess(pid, 'mountinfo')));
  return containerIds.map((id) => pids.filter((_, index) => mounts[index]!.includes(id)));
}

/** The megabytes that each container's processes hold. */
export async function residentMb(containerIds: readonly string[]): Promise<number[]> {
  const mbOf = async (pid: string): Promise<number> =>
    Number(/^VmRSS:\s*(\d+)/m.exec(await readOfProcess(pid, 'status'))?.[1] ?? 0) / 1024;
  const totalOf = async (pids: readonly string[]): Promise<number> =>
    (await Promise.all(pids.map(mbOf))).reduce((sum, mb) => sum + mb, 0);
  return Promise.all((await pidsOf(containerIds)).map(totalOf));
}
