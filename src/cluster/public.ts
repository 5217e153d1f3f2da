export type { EngineName } from '../engines/engine';
export type { Contents } from './state/cluster-files';
export { DockerTestCluster, LocalTestCluster } from './clusters';
export type { Deployment, FlowFileInput, ReceivedFlowFile, ReceiveOptions } from './deployment';
export type { CheckFailure } from './explain/failure';
export type { ClockOptions, Duration, Moment } from '../flow/moments';
export type { Clock } from './time/clock';
export type {
  CheckLimits,
  CheckOptions,
  DeployOptions,
  DockerClusterOptions,
  LocalClusterOptions,
} from './state/options';
export type { MockAnswer, MockHandler, MockInput, MockResult } from './state/mock';
export type { TestCluster } from './test-cluster';
export type { CallOptions } from './network/calls';
export type { Certificate, CertificateOptions } from './network/certificates';
export type { Datagram } from './network/cluster-network';
export type { Outages } from './network/outages';
export type { LocalAddress } from './network/relays';
export type { Service, ServiceOptions } from './network/services';
export type { Stub, StubAnswer, StubHandler, StubOptions, StubRequest } from './network/stubs';
export type { Kafka, KafkaMessage, KafkaOptions, NewKafkaMessage } from './systems/kafka';
export type { Postgres, PostgresOptions, RowsOptions } from './systems/postgres';
export type { S3, S3Object, S3ObjectsOptions, S3Options, S3PutOptions } from './systems/s3';
export type { Sftp, SftpFile } from './systems/sftp';
export type { System, SystemOptions } from './systems/system';
export type { SystemCheckOptions } from './systems/wait-for';
export type { StopOptions } from './deploy/faults';
export { endRun } from '../keeper/client/maintenance';
export type { FlowFileGoldenOptions, GoldenOptions } from './assert/golden';
