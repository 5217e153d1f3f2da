import type { ClockSetting } from '../../../flow/time';
import { Peer } from '../../../rpc/peer';
import { RUNTIME_FOLDER, type ContainerEngine, type EngineDriver, type EngineContainer } from '../../driver';
import type { LoadedFlow, LoadRequest } from '../../engine';
import { checkSpec } from '../engine';
import { CONTROL_PORT, READY_LINE, type EmbeddedProgram } from '../protocol';

export const embeddedDriver: EngineDriver = {
  memoryMb: 100,

  async plan(spec, _, images) {
    checkSpec(spec);
    const entrypoint = ['node', `${RUNTIME_FOLDER}/embedded.js`];
    return {
      image: await images.runtime(),
      entrypoint,
      command: [],
      user: '1000:1000',
      env: spec.env,
      volumes: spec.volumes,
    };
  },

  async attach(container, spec): Promise<ContainerEngine & { redial(): Promise<void> }> {
    let program = await connect(container);
    let engine = await program.engine(spec);
    let flow: { request: LoadRequest; loaded: LoadedFlow; targetIds?: Readonly<Record<string, string>> } | undefined;
    return {
      async load(request) {
        flow = { request, loaded: await engine.load(request) };
        return flow.loaded;
      },
      async start(targetIds) {
        await engine.start(targetIds);
        flow!.targetIds = targetIds;
      },
      snapshot: () => engine.snapshot(),
      settle: (limitMs) => engine.settle(limitMs),
      jump: (jump) => engine.jump(jump),
      queued: (componentId) => engine.queued(componentId),
      runOnce: (componentId) => engine.runOnce(componentId),
      send: (componentId, flowFiles) => engine.send(componentId, flowFiles),
      flowFiles: (outlet, offset) => engine.flowFiles(outlet, offset),
      logs: () => engine.logs(),
      provenance: () => engine.provenance(),
      config: () => engine.config(),
      unload() {
        flow = undefined;
        return engine.unload();
      },
      async redial() {
        program = await dial(container);
        engine = await program.engine(spec);
      },
      async rekey(tls) {
        spec = { ...spec, tls };
        engine = await program.engine(spec);
      },
      async resume(restarted, clock?: ClockSetting) {
        program = await connect(restarted);
        engine = await program.engine(spec);
        if (flow) await engine.load({ ...flow.request, clock: clock ?? flow.request.clock }, flow.loaded.publicPortIds);
        if (flow?.targetIds) await engine.start(flow.targetIds);
      },
    };
  },
};

async function connect(container: EngineContainer): Promise<EmbeddedProgram> {
  let stopListening = (): void => {};
  await new Promise<void>((resolve) => (stopListening = container.onLine((line) => line === READY_LINE && resolve())));
  stopListening();
  return dial(container);
}

async function dial(container: EngineContainer): Promise<EmbeddedProgram> {
  return new Peer(await container.connect(CONTROL_PORT), 'The embedded engine').root<EmbeddedProgram>();
}
