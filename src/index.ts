/// <reference lib="esnext.disposable" preserve="true" />
export { TestkitError, type ErrorCode } from './common/errors';
