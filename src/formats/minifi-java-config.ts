import type { FlowDefinition, VersionedComponent, VersionedGroup } from './flow-definition';

/** The `flow.json` of MiNiFi Java 2, which NiFi 2 also boots from. Unlike an import, it keeps ids and starts running. */
export function writeMinifiJavaConfig({ flowContents, parameterContexts }: FlowDefinition): string {
  const config = {
    encodingVersion: { majorVersion: 2, minorVersion: 0 },
    maxTimerDrivenThreadCount: 10,
    registries: [],
    parameterContexts: Object.values(parameterContexts),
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
