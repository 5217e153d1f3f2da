import { FlowFile } from '../canvas/flow-file';
import type { JsonObject } from '../canvas/json';
import { CanvasNifi } from '../canvas/nifi';
import { Saver } from '../canvas/saver';
import { viewable } from '../canvas/viewable';
import { DockerTestCluster } from '../cluster/clusters';
import { readNars } from '../cluster/deploy/deploy';
import { chooseVersion, withReason } from '../cluster/deploy/version';
import type { ClusterState } from '../cluster/state/cluster-state';
import { internalsOf } from '../cluster/state/internals';
import { compareVersions } from '../catalog/releases';
import { TestkitError } from '../common/errors';
import { defined } from '../common/options';
import { printable } from '../common/printable';
import { importGroup } from '../engines/nifi/imported-flow';
import { UploadedNars } from '../engines/nifi/nars';
import { FULL_BOOT } from '../engines/nifi/quick-boot';
import { refusal } from '../engines/nifi/rest';
import { writeFlowDefinition } from '../formats/flow-definition-writer';
import type { FlowGraph } from '../flow/graph';
import { invalidFlow } from '../flow/problems';
import { loadFlow } from '../formats/load';
import { graphFrom, say, type FlowOptions } from './flow-options';

export interface OpenOptions extends Pick<FlowOptions, 'image' | 'nifiVersion' | 'param' | 'secret' | 'nar'> {
  readonly save?: boolean;
  readonly saveAs?: string;
}

const HOST_NAME = 'canvas';
const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/** Serves a flow on NiFi's canvas until the user ends the command. */
export async function open(path: string, options: OpenOptions): Promise<void> {
  const file = await fileToSave(path, options);
  const { graph, notes } = viewable(await graphFrom(path, options));
  const nars = await readNars(options.nar ?? []);

  say('Starting nifi...');
  await using cluster = new DockerTestCluster({ engine: 'nifi' });
  const { state } = internalsOf(cluster)!;
  state.secrets.learn(graph);
  using nifi = await boot(state, graph, options);
  const flow = await state.run('open', async () => {
    await new UploadedNars().replaceWith(nifi.rest, nars);
    return importGroup(nifi.rest, writeFlowDefinition(graph), graph.groups[0]!.name).catch((error: unknown) => {
      const explanation = refusal(error, 400, 409);
      if (explanation === undefined) throw error;
      throw invalidFlow([{ component: graph.groups[0]!.name, explanation }], `NiFi cannot show ${path}`);
    });
  });
  const exportFlow = (): Promise<JsonObject> => nifi.rest.get(`/process-groups/${flow.id}/download`);
  const saver = file && new Saver(file, await exportFlow(), exportFlow, say);
  const ending = untilEnded(state);
  {
    await using canvas = await nifi.serve(flow.id, { onNewAddress: console.log, onEdit: () => saver?.saveSoon() });
    for (const note of [...notes, ...(await versionNote(nifi, graph))]) say(printable(note));
    say(file ? `Each edit is saved to ${file.path}.` : 'Edits are not saved. To keep them, use --save or --save-as.');
    say('The flow is stopped. Open this address in a browser, and press Ctrl-C here when you are done.');
    console.log(canvas.address);
    await ending;
  }
  if (state.death) throw new TestkitError('ENGINE_FAILED', `NiFi's canvas has ended: ${state.damage}.`);
  await saver?.finish();
  if (saver && Object.values(await nifi.top()).flat().length > 1)
    say(
      printable(`What you drew outside the group "${graph.groups[0]!.name}" is no part of the flow, and is not saved.`),
    );
}

/** The file is made from the flow with no value of --param or --secret in it. */
async function fileToSave(path: string, { save, saveAs }: OpenOptions): Promise<FlowFile | undefined> {
  if (!save && saveAs === undefined) return undefined;
  const graph = (await loadFlow(path)).toGraph();
  return saveAs === undefined ? FlowFile.existing(path, graph) : FlowFile.create(saveAs, graph);
}

function boot(state: ClusterState, graph: FlowGraph, options: OpenOptions): Promise<CanvasNifi> {
  const asked = defined({ image: options.image, version: options.nifiVersion });
  const choice = chooseVersion('nifi', graph, asked, { engine: 'nifi', hasDocker: true });
  const { image, version } = choice;
  const spec = defined({ engine: 'nifi' as const, image, version, env: FULL_BOOT });
  return state.run('open', async ({ sandbox }) => {
    await sandbox
      .startEngine(HOST_NAME, spec, { fresh: true })
      .catch((error: unknown) => Promise.reject(withReason(error, choice)));
    return new CanvasNifi(sandbox, HOST_NAME);
  });
}

async function versionNote({ rest }: CanvasNifi, { origin }: FlowGraph): Promise<string[]> {
  const { version } = (await rest.get<{ about: { version: string } }>('/flow/about')).about;
  if (origin?.dialect !== 'nifi' || !origin.version || compareVersions(version, origin.version) === 0) return [];
  return [`NiFi ${origin.version} exported this flow, and this canvas is that of NiFi ${version}.`];
}

/** A package manager passes on the Ctrl-C that the terminal sent too, so a second signal must not cut the last save short. */
function untilEnded(state: ClusterState): Promise<unknown> {
  const signalled = new Promise((resolve) => SIGNALS.forEach((signal) => process.on(signal, resolve)));
  return Promise.race([signalled, state.ended]);
}
