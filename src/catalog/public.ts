// A name exported here by hand takes the place of the generated factory of that name.
export * from './generated/nifi';
export {
  ControllerService,
  GetFile,
  InvokeHTTP,
  ListenHTTP,
  Processor,
  PutFile,
  SSLContextService,
  type GetFileOptions,
  type InvokeHTTPOptions,
  type ListenHTTPOptions,
  type PemFiles,
  type PutFileOptions,
} from './common-factories';
/** The processors and services of MiNiFi C++, in that engine's own names. */
export * as minifiCpp from './generated/minifi-cpp';
/** What modules made by `nifi-testkit codegen` are built from. */
export * as factoryKit from './factory';
