import { createServer } from 'node:net';
import { nativeHost } from '../../agent/native-host';
import { byReference, Peer } from '../../rpc/peer';
import type { EngineSpec, LoadedFlow, LoadRequest } from '../engine';
import { EmbeddedEngine } from './engine';
import { loadModules } from './load-modules';
import { CONTROL_PORT, READY_LINE, type AgentProgram } from './protocol';

/** The program of the embedded engine's container. */

// Only /tmp is emptied between tests, and a module that was loaded stays loaded.
let mayHaveLeftTraces = false;

const machine = nativeHost('/var/tmp/nifi-testkit');

function realPath(path: string): string {
  const real = machine.realPath(path);
  mayHaveLeftTraces ||= !`${real}/`.startsWith('/tmp/');
  return real;
}

class ContainedEngine extends EmbeddedEngine {
  override async load(request: LoadRequest, publicPortIds?: LoadedFlow['publicPortIds']): Promise<LoadedFlow> {
    mayHaveLeftTraces ||= request.attachments.length > 0;
    loadModules(request);
    return super.load(request, publicPortIds);
  }

  override async unload(): Promise<boolean> {
    return (await super.unload()) && !mayHaveLeftTraces;
  }
}

const program: AgentProgram = {
  engine: async (spec: EngineSpec) => byReference(new ContainedEngine({ ...machine, realPath }, spec)),
};

createServer({ noDelay: true }, (socket) => new Peer(socket, 'The keeper', program)).listen(CONTROL_PORT, () =>
  console.log(READY_LINE),
);
process.on('SIGTERM', () => process.exit());
process.stdin.on('end', () => process.exit()).resume();
