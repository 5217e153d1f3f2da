/// <reference lib="esnext.disposable" preserve="true" />
import './common/disposable';
export * from './public-errors';
export type * from './public-types';
export * from './flow/public';
export * from './catalog/public';
export * from './formats/public';
export * from './tls/public';
export * from './embedded/public';
export * from './validators/public';
export * from './cluster/public';
export * from './engines/minifi-cpp/public';
export * from './runners/public';
export * from './report/public';
export * from './compare/public';
