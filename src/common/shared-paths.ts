import { posix } from 'node:path';

/** The folders that a test and all its flows share. */

export const INPUT = '/tmp/input';
export const OUTPUT = '/tmp/output';
export const RESOURCES = '/tmp/resources';
/** For each HTTPS stub that flows trust by default, a file with the stub's host name holds its authority's certificate. */
export const STUB_AUTHORITIES = `${RESOURCES}/.stubs`;
/** This folder is on the same file system as the others, and no flow reads it. */
export const STAGING = '/tmp/.staging';
/** Holds what flows have outside /tmp: their /data/in is this folder's data/in. */
export const FLOW_ROOT = '/tmp/.root';
/** Where a relative path starts, as in NiFi's image. */
export const WORKING_DIRECTORY = '/opt/nifi/nifi-current';

/** Whether a path is this folder, or lies in it. */
export function isWithin(path: string, folder: string): boolean {
  return `${path}/`.startsWith(folder.endsWith('/') ? folder : `${folder}/`);
}

export function isShared(path: string): boolean {
  return isWithin(path, '/tmp');
}

/** Where a flow's absolute path lies in the shared volume. */
export function sharedPathOf(path: string): string {
  return isShared(path) ? path : FLOW_ROOT + path;
}

/** The reverse of `sharedPathOf`, for all that a user reads. */
export function flowPathOf(path: string): string {
  return path.startsWith(`${FLOW_ROOT}/`) ? path.slice(FLOW_ROOT.length) : path;
}

export function isWindowsPath(path: string): boolean {
  return /^[a-z]:[/\\]|^\\\\/i.test(path);
}

/** An absolute path on Linux for any path of a flow. `e:\in` is /E:/in, and `\\host\share` is /host/share. */
export function posixPathOf(path: string): string {
  if (!isWindowsPath(path)) return path.startsWith('/') ? path : `${WORKING_DIRECTORY}/${path}`;
  return posix.normalize(`/${path.replace(/^[a-z]:/, (drive) => drive.toUpperCase()).replaceAll('\\', '/')}`);
}
