import { existsSync, readFileSync, type Stats } from 'node:fs';
import { zoneOffsetMs } from '../../../common/zone-offset';
import { memoized } from '../../java/memo';

const namesById = memoized((file) => {
  const lines = existsSync(file) ? readFileSync(file, 'utf8').split('\n') : [];
  return new Map(lines.map((line) => line.split(':')).map(([name, , id]) => [Number(id), name]));
});

/** As NiFi's file processors write a time. */
export function fileTime(ms: number, timeZone: string): string {
  const offsetMs = zoneOffsetMs(timeZone, ms);
  const offset = new Date(Math.abs(offsetMs)).toISOString().slice(11, 16).replace(':', '');
  return `${new Date(ms + offsetMs).toISOString().slice(0, 19)}${offsetMs < 0 ? '-' : '+'}${offset}`;
}

export function fileAttributes(
  { mtimeMs, atimeMs, birthtimeMs, uid, gid, mode }: Stats,
  timeZone: string,
): Record<string, string> {
  return {
    'file.lastModifiedTime': fileTime(mtimeMs, timeZone),
    'file.creationTime': fileTime(birthtimeMs || mtimeMs, timeZone),
    'file.lastAccessTime': fileTime(atimeMs, timeZone),
    'file.owner': namesById('/etc/passwd').get(uid) ?? String(uid),
    'file.group': namesById('/etc/group').get(gid) ?? String(gid),
    'file.permissions': 'rwxrwxrwx'.replace(/./g, (letter, index: number) => (mode & (0o400 >> index) ? letter : '-')),
  };
}

/** As Java writes the address of a file. */
export function fileUri(path: string): string {
  return `file:${path.replace(/[ "#%<>?[\\\]^`{|}]/g, encodeURIComponent)}`;
}
