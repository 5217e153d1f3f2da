import type { BuiltInProcessor, BuiltInService } from './built-in';
import { GenerateFlowFile } from './generate-flow-file';
import { GetFile } from './get-file';
import { InvokeHTTP } from './http/invoke-http';
import { ListenHTTP } from './http/listen-http';
import { PemSslContext } from './http/pem-ssl-context';
import { LogAttribute } from './log-attribute';
import { MORE_PROCESSORS } from './more';
import { PutFile } from './put-file';
import { ReplaceText } from './replace-text';
import { RouteOnAttribute } from './route-on-attribute';
import { UpdateAttribute } from './update-attribute';

export const BUILT_IN_PROCESSORS: readonly BuiltInProcessor[] = [
  GenerateFlowFile,
  GetFile,
  InvokeHTTP,
  ListenHTTP,
  LogAttribute,
  PutFile,
  ReplaceText,
  RouteOnAttribute,
  UpdateAttribute,
  ...MORE_PROCESSORS,
];

export const BUILT_IN_SERVICES: readonly BuiltInService[] = [PemSslContext.definition];
