import type { BuiltInProcessor } from './built-in';
import { CompressContent } from './compress-content';
import { CryptographicHashContent } from './cryptographic-hash-content';
import { DuplicateFlowFile } from './duplicate-flow-file';
import { ExtractText } from './extract-text';
import { FetchFile } from './files/fetch-file';
import { ListFile } from './files/list-file';
import { TailFile } from './files/tail-file';
import { AttributesToJSON } from './json/attributes-to-json';
import { EvaluateJsonPath } from './json/evaluate-json-path';
import { SplitJson } from './json/split-json';
import { LogMessage } from './log-message';
import { MergeContent } from './merge/merge-content';
import { RetryFlowFile } from './retry-flow-file';
import { RouteOnContent } from './route-on-content';
import { RouteText } from './route-text';
import { SplitText } from './split-text';

export const MORE_PROCESSORS: readonly BuiltInProcessor[] = [
  AttributesToJSON,
  CompressContent,
  CryptographicHashContent,
  DuplicateFlowFile,
  EvaluateJsonPath,
  ExtractText,
  FetchFile,
  ListFile,
  LogMessage,
  MergeContent,
  RetryFlowFile,
  RouteOnContent,
  RouteText,
  SplitJson,
  SplitText,
  TailFile,
];
