import type { BuiltInProcessor } from './built-in';
import { MORE_PROCESSORS } from './more';

export const BUILT_IN_PROCESSORS: readonly BuiltInProcessor[] = [...MORE_PROCESSORS];
