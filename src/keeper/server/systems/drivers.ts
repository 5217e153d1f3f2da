import type { SystemKind } from '../../../catalog/systems';
import type { ServerDriver } from './driver';
import { postgres } from './postgres';
import { sftp } from './sftp';

export const SERVER_DRIVERS: Readonly<Record<SystemKind, ServerDriver>> = {
  postgres,
  sftp,
};
