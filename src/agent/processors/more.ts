import type { BuiltInProcessor } from './built-in';
import { CryptographicHashContent } from './cryptographic-hash-content';
import { DuplicateFlowFile } from './duplicate-flow-file';
import { ExtractText } from './extract-text';
import { AttributesToJSON } from './json/attributes-to-json';
import { EvaluateJsonPath } from './json/evaluate-json-path';
import { SplitJson } from './json/split-json';
import { LogMessage } from './log-message';
import { RetryFlowFile } from './retry-flow-file';
import { RouteOnContent } from './route-on-content';
import { RouteText } from './route-text';
import { SplitText } from './split-text';

export const MORE_PROCESSORS: readonly BuiltInProcessor[] = [
  AttributesToJSON,
  CryptographicHashContent,
  DuplicateFlowFile,
  EvaluateJsonPath,
  ExtractText,
  LogMessage,
  RetryFlowFile,
  RouteOnContent,
  RouteText,
  SplitJson,
  SplitText,
];
