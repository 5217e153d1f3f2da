import type { BuiltInProcessor } from './built-in';

export const MORE_PROCESSORS: readonly BuiltInProcessor[] = [];
