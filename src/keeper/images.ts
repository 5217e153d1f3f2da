import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Docker } from '../docker/docker';
import type { Progress } from '../docker/types';
import { RUNTIME_FOLDER, type ImageSource } from '../engines/driver';

/** The build bundles these into `dist/runtime`. */
const PROGRAMS = ['helper.js', 'embedded.js'];

/** Images for one lease, whose test sees the progress of a pull or a build. */
export function imagesFor(docker: Docker, progress: Progress): ImageSource {
  const read = async (name: string): Promise<{ path: string; content: Buffer }> => ({
    path: `${RUNTIME_FOLDER}/${name}`,
    content: await readFile(join(__dirname, '..', 'runtime', name)),
  });
  return {
    has: (image) => docker.hasImage(image),
    ensure: (image) => docker.ensureImage(image, progress),
    runtime: async () => docker.runtimeImage(await Promise.all(PROGRAMS.map(read)), progress),
  };
}
