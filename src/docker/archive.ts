import { buffer } from 'node:stream/consumers';
import type { Readable } from 'node:stream';
import { pack } from 'tar-stream';
import type { ContainerFile } from './types';

/** A folder or a symbolic link. */
export interface SpecialEntry {
  readonly path: string;
  readonly type: 'directory' | 'symlink';
  readonly mode?: number;
  readonly linkname?: string;
}

/** A tar archive to unpack at the root. The same entries give the same bytes. */
export function archive(entries: readonly (ContainerFile | SpecialEntry)[]): Promise<Buffer> {
  const tar = pack();
  for (const entry of entries) {
    const header = { name: entry.path.replace(/^\/+/, ''), mtime: new Date(0) };
    if ('type' in entry) tar.entry({ ...header, type: entry.type, mode: entry.mode, linkname: entry.linkname });
    else {
      const { content, mode = 0o644, uid = 0 } = entry;
      tar.entry({ ...header, mode, uid, gid: uid }, Buffer.from(content));
    }
  }
  tar.finalize();
  return buffer(tar as unknown as Readable);
}
