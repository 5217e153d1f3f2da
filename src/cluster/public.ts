export type { EngineName } from '../engines/engine';
export type { Contents } from './cluster-files';
export { DockerTestCluster, LocalTestCluster } from './clusters';
export type { Deployment, FlowFileInput, ReceivedFlowFile, ReceiveOptions } from './deployment';
export type { CheckFailure } from './explain';
export type { CheckOptions, DeployOptions, DockerClusterOptions } from './options';
export type { TestCluster } from './test-cluster';
