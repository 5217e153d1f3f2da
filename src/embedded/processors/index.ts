import type { BuiltInProcessor, BuiltInService } from './built-in';
import { CompressContent } from './compress-content';
import { CryptographicHashContent } from './cryptographic-hash-content';
import { DuplicateFlowFile } from './duplicate-flow-file';
import { ExtractText } from './extract-text';
import { FetchFile } from './files/fetch-file';
import { GetFile } from './files/get-file';
import { ListFile } from './files/list-file';
import { PutFile } from './files/put-file';
import { TailFile } from './files/tail-file';
import { GenerateFlowFile } from './generate-flow-file';
import { InvokeHTTP } from './http/invoke-http';
import { ListenHTTP } from './http/listen-http';
import { PemSslContext } from './http/pem-ssl-context';
import { AttributesToJSON } from './json/attributes-to-json';
import { EvaluateJsonPath } from './json/evaluate-json-path';
import { SplitJson } from './json/split-json';
import { LogAttribute } from './log-attribute';
import { LogMessage } from './log-message';
import { MergeContent } from './merge/merge-content';
import { ReplaceText } from './replace-text';
import { RetryFlowFile } from './retry-flow-file';
import { RouteOnAttribute } from './route-on-attribute';
import { RouteOnContent } from './route-on-content';
import { RouteText } from './route-text';
import { SplitText } from './split-text';
import { UpdateAttribute } from './update-attribute';

export const BUILT_IN_PROCESSORS: readonly BuiltInProcessor[] = [
  AttributesToJSON,
  CompressContent,
  CryptographicHashContent,
  DuplicateFlowFile,
  EvaluateJsonPath,
  ExtractText,
  FetchFile,
  GenerateFlowFile,
  GetFile,
  InvokeHTTP,
  ListenHTTP,
  ListFile,
  LogAttribute,
  LogMessage,
  MergeContent,
  PutFile,
  ReplaceText,
  RetryFlowFile,
  RouteOnAttribute,
  RouteOnContent,
  RouteText,
  SplitJson,
  SplitText,
  TailFile,
  UpdateAttribute,
];

export const BUILT_IN_SERVICES: readonly BuiltInService[] = [PemSslContext.definition];
