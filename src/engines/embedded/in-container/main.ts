import { createServer } from 'node:net';
import { isDeepStrictEqual } from 'node:util';
import { isWithin, sharedPathOf } from '../../../common/shared-paths';
import { nativeHost } from '../../../embedded/native-host';
import type { LogLine } from '../../../flow/runtime';
import { byReference, Peer } from '../../../rpc/peer';
import type { EngineSpec, LoadedFlow, LoadRequest } from '../../engine';
import { EmbeddedEngine } from '../engine';
import { loadModules } from './load-modules';
import { CONTROL_PORT, READY_LINE, type EmbeddedProgram } from '../protocol';

/** The program of the embedded engine's container. */

// A module that was loaded stays loaded.
const traces = new Set<string>();

const machine = nativeHost('/var/tmp/nifi-testkit');

/** Every path leads into the shared volume, as it does in the test's process, unless it is on a volume of the user's. */
function realPath(path: string): string {
  const real = machine.realPath(path);
  const isOnVolume = Object.keys(current?.spec.volumes ?? {}).some((volume) => isWithin(real, volume));
  return isOnVolume ? real : sharedPathOf(real);
}

class ContainedEngine extends EmbeddedEngine {
  override async load(request: LoadRequest, publicPortIds?: LoadedFlow['publicPortIds']): Promise<LoadedFlow> {
    if (request.attachments.length > 0) traces.add('it loaded a module');
    loadModules(request);
    return super.load(request, publicPortIds);
  }

  override async unload(): Promise<string[]> {
    return [...(await super.unload()), ...traces];
  }
}

/** If the container dies, its last lines are all that is left to explain it. */
function print({ level, message }: LogLine, componentName: string): void {
  console.log(`${level.toUpperCase()} ${componentName}: ${message.split('\n', 1)[0]!.slice(0, 500)}`);
}

let current: { readonly spec: EngineSpec; readonly engine: EmbeddedEngine } | undefined;

const program: EmbeddedProgram = {
  async engine(spec) {
    if (!current || !isDeepStrictEqual(current.spec, spec)) {
      current = { spec, engine: byReference(new ContainedEngine({ ...machine, realPath }, spec, print)) };
    }
    return current.engine;
  },
};

createServer({ noDelay: true }, (socket) => new Peer(socket, 'The keeper', program)).listen(CONTROL_PORT, () =>
  console.log(READY_LINE),
);
process.on('SIGTERM', () => process.exit());
process.stdin.on('end', () => process.exit()).resume();
