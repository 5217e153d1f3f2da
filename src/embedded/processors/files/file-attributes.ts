import { existsSync, readFileSync, type Stats } from 'node:fs';
import { memoized } from '../../java/memo';

const namesById = memoized((file) => {
  const lines = existsSync(file) ? readFileSync(file, 'utf8').split('\n') : [];
  return new Map(lines.map((line) => line.split(':')).map(([name, , id]) => [Number(id), name]));
});

/** As NiFi's file processors write a time, in UTC. */
export function fileTime(ms: number): string {
  return `${new Date(ms).toISOString().slice(0, 19)}+0000`;
}

export function fileAttributes({ mtimeMs, atimeMs, birthtimeMs, uid, gid, mode }: Stats): Record<string, string> {
  return {
    'file.lastModifiedTime': fileTime(mtimeMs),
    'file.creationTime': fileTime(birthtimeMs || mtimeMs),
    'file.lastAccessTime': fileTime(atimeMs),
    'file.owner': namesById('/etc/passwd').get(uid) ?? String(uid),
    'file.group': namesById('/etc/group').get(gid) ?? String(gid),
    'file.permissions': 'rwxrwxrwx'.replace(/./g, (letter, index: number) => (mode & (0o400 >> index) ? letter : '-')),
  };
}

/** As Java writes the address of a file. */
export function fileUri(path: string): string {
  return `file:${path.replace(/[ "#%<>?[\\\]^`{|}]/g, encodeURIComponent)}`;
}
