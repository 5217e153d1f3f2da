import { readdir, readFile } from 'node:fs/promises';

/**
 * The megabytes that each container's processes hold; 0 for one that does not share the helper's process namespace.
 * A container's id is in the paths that the daemon mounts into it, which any process may read.
 */
export async function residentMb(containerIds: readonly string[]): Promise<number[]> {
  const read = (pid: string, name: string): Promise<string> =>
    readFile(`/proc/${pid}/${name}`, 'latin1').catch(() => '');
  const describe = async (pid: string): Promise<{ mounts: string; mb: number }> => ({
    mounts: await read(pid, 'mountinfo'),
    mb: Number(/^VmRSS:\s*(\d+)/m.exec(await read(pid, 'status'))?.[1] ?? 0) / 1024,
  });
  const processes = await Promise.all((await readdir('/proc')).filter(Number).map(describe));
  return containerIds.map((id) => processes.reduce((sum, { mounts, mb }) => sum + (mounts.includes(id) ? mb : 0), 0));
}
