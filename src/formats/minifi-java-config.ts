import { Catalog } from '../catalog/catalog';
import { nifiManifest } from '../catalog/manifests';
import { IdMaker } from '../flow/edit/ids';
import { graphOf } from '../flow/flow';
import type { FlowSource } from '../flow/graph';
import type { VersionedComponent, VersionedGroup } from './flow-definition';
import { toFlowDefinition } from './to-flow-definition';
import { upgradeFlow } from './upgrade/upgrade-flow';

/** The text of a `flow.json` for MiNiFi Java 2, which NiFi 2 also boots from. Its components are set to run. */
export function toMinifiJavaConfig(flow: FlowSource): string {
  const graph = upgradeFlow(graphOf(flow, 'toMinifiJavaConfig'), new Catalog(nifiManifest()));
  const { flowContents, parameterContexts } = toFlowDefinition({ toGraph: () => graph });
  const ids = new IdMaker(graph);
  const config = {
    encodingVersion: { majorVersion: 2, minorVersion: 0 },
    maxTimerDrivenThreadCount: 10,
    registries: [],
    parameterContexts: Object.values(parameterContexts).map((context) => {
      const id = ids.claim([], context.name);
      return { ...context, identifier: id, instanceIdentifier: id };
    }),
    parameterProviders: [],
    controllerServices: [],
    reportingTasks: [],
    rootGroup: runningGroup(flowContents),
  };
  return `${JSON.stringify(config, undefined, 2)}\n`;
}

function instance<Node extends VersionedComponent>(node: Node): Node {
  return { ...node, instanceIdentifier: node.identifier };
}

function running<Node extends VersionedComponent>(node: Node): Node {
  return { ...instance(node), scheduledState: node.scheduledState === 'DISABLED' ? 'DISABLED' : 'RUNNING' };
}

function runningGroup(group: VersionedGroup): VersionedGroup {
  return {
    ...instance(group),
    processGroups: group.processGroups.map(runningGroup),
    processors: group.processors.map(running),
    controllerServices: group.controllerServices.map(instance),
    inputPorts: group.inputPorts.map(running),
    outputPorts: group.outputPorts.map(running),
    funnels: group.funnels.map(instance),
    connections: group.connections.map(instance),
    remoteProcessGroups: group.remoteProcessGroups.map((remote) => ({
      ...instance(remote),
      inputPorts: remote.inputPorts.map(running),
      outputPorts: remote.outputPorts.map(running),
    })),
  };
}
