import { TestkitError } from '../common/errors';
import { checkKind, checkObject, checkOptions, TEXT } from '../common/options';
import { processorFlow, serviceOf } from '../flow/components';
import type { Flow } from '../flow/flow';
import type { ExtensionSpec, FlowService, PropertyValue } from '../flow/parts';
import { optionsOf } from './factory';
import * as nifi from './generated/nifi';

/**
 * Any processor, by its full or simple class name, with properties by their exact names.
 *
 * @example
 * Processor('com.example.Salutation', { Salutation: 'Hello ', BeforeOrAfter: 'B' });
 */
export function Processor<Relationship extends string = string>(
  type: string,
  properties: Readonly<Record<string, PropertyValue>> = {},
): Flow<Relationship> {
  return processorFlow(untyped('Processor', type, properties));
}

/** Any controller service, by its full or simple class name, with properties by their exact names. */
export function ControllerService(
  type: string,
  properties: Readonly<Record<string, PropertyValue>> = {},
): FlowService<string> {
  return serviceOf(untyped('ControllerService', type, properties));
}

/** The options that `GetFile` takes after its directory. */
export type GetFileOptions = Omit<nifi.GetFileOptions, 'inputDirectory'>;
/** The options that `PutFile` takes after its directory. */
export type PutFileOptions = Omit<nifi.PutFileOptions, 'directory'>;
/** The options that `ListenHTTP` takes after its port. */
export type ListenHTTPOptions = Omit<nifi.ListenHTTPOptions, 'listeningPort'> & PemFiles;
/** The options that `InvokeHTTP` takes after its URL. */
export type InvokeHTTPOptions = Omit<nifi.InvokeHTTPOptions, 'httpUrl' | 'httpMethod'> & { readonly method?: string };

/** Takes the files in a directory, and deletes them. */
export function GetFile(directory: string, options: GetFileOptions = {}): ReturnType<typeof nifi.GetFile> {
  checkFirst('GetFile', 'directory', directory);
  checkRest('GetFile', nifi.GetFile, options, ['inputDirectory']);
  return nifi.GetFile({ ...options, inputDirectory: directory });
}

/** Writes each FlowFile to a directory, under its `filename`. */
export function PutFile(directory: string, options: PutFileOptions = {}): ReturnType<typeof nifi.PutFile> {
  checkFirst('PutFile', 'directory', directory);
  checkRest('PutFile', nifi.PutFile, options, ['directory']);
  return nifi.PutFile({ ...options, directory });
}

/** Paths of PEM files, as the engine sees them. */
export interface PemFiles {
  /** The authorities to trust. */
  readonly caCert?: string;
  /** This side's certificate, followed by its chain. */
  readonly cert?: string;
  /** The certificate's private key, if it is not in the same file. */
  readonly key?: string;
}

const PEM_FILES = ['caCert', 'cert', 'key'];

/** TLS from PEM files, on every engine. Without `caCert` it trusts the system's authorities. */
export function SSLContextService(
  files: PemFiles = {},
): FlowService<'SSLContextProvider' | 'SSLContextServiceInterface'> {
  checkOptions('SSLContextService()', files, PEM_FILES);
  const { caCert, cert, key = cert } = files;
  if (cert === undefined && key !== undefined) {
    throw new TestkitError(
      'BAD_ARGUMENT',
      'SSLContextService() has a "key", so it needs the "cert" that goes with it.',
    );
  }
  const { part } = nifi.PEMEncodedSSLContextProvider({
    privateKeySource: cert === undefined ? 'UNDEFINED' : 'FILES',
    privateKeyLocation: key,
    certificateChainLocation: cert,
    certificateAuthoritiesSource: caCert === undefined ? 'SYSTEM' : 'PROPERTIES',
    certificateAuthorities: caCert,
  });
  // MiNiFi C++ runs its own SSLContextService in this service's place, so the result has both interfaces.
  return serviceOf({ ...part, name: 'SSLContextService' });
}

/** Receives HTTP posts at `/contentListener`. With `cert` it speaks TLS, and with `caCert` it requires a client's too. */
export function ListenHTTP(port: number | string, options: ListenHTTPOptions = {}): ReturnType<typeof nifi.ListenHTTP> {
  checkFirst('ListenHTTP', 'port', port);
  checkRest('ListenHTTP', nifi.ListenHTTP, options, ['listeningPort'], PEM_FILES);
  const { caCert, cert, key, ...rest } = options;
  if ((cert ?? caCert ?? key) === undefined) return nifi.ListenHTTP({ ...rest, listeningPort: port });
  if (cert === undefined || rest.sslContextService !== undefined) {
    throw new TestkitError(
      'BAD_ARGUMENT',
      'For TLS, ListenHTTP() takes either "cert", with "key" and "caCert" as needed, or "sslContextService".',
    );
  }
  return nifi.ListenHTTP({
    ...rest,
    listeningPort: port,
    sslContextService: SSLContextService({ caCert, cert, key }),
    clientAuthentication: rest.clientAuthentication ?? (caCert === undefined ? 'NONE' : 'REQUIRED'),
  });
}

/** Sends an HTTP request: a GET, unless `method` says otherwise. Its `dynamicProperties` become headers. */
export function InvokeHTTP(url: string, options: InvokeHTTPOptions = {}): ReturnType<typeof nifi.InvokeHTTP> {
  checkFirst('InvokeHTTP', 'url', url);
  checkRest('InvokeHTTP', nifi.InvokeHTTP, options, ['httpUrl', 'httpMethod'], ['method']);
  const { method = 'GET', ...rest } = options;
  return nifi.InvokeHTTP({ ...rest, httpMethod: method, httpUrl: url });
}

function untyped(factory: string, type: string, properties: ExtensionSpec['properties']): ExtensionSpec {
  checkFirst(factory, 'type', type);
  checkKind(`The type of ${factory}()`, type, TEXT);
  checkObject(`${factory}()`, 'properties', properties);
  return { type, properties };
}

function checkFirst(factory: string, parameter: string, value: unknown): void {
  if (typeof value === 'number' || (typeof value === 'string' && value !== '')) return;
  throw new TestkitError(
    'BAD_ARGUMENT',
    `${factory}() takes the ${parameter} first: ${factory}(${parameter}, { ... }).`,
  );
}

/** Checks options against those of the generated factory, less the ones that a shorter spelling replaces. */
function checkRest(
  factory: string,
  generated: object,
  options: object,
  replaced: readonly string[],
  added: readonly string[] = [],
): void {
  const kept = optionsOf(generated).filter((option) => !replaced.includes(option));
  checkOptions(`${factory}()`, options, [...added, ...kept]);
}
