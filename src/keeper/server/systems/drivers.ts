import type { SystemKind } from '../../../catalog/systems';
import type { ServerDriver } from './driver';
import { kafka } from './kafka';
import { postgres } from './postgres';
import { s3 } from './s3';
import { sftp } from './sftp';

export const SERVER_DRIVERS: Readonly<Record<SystemKind, ServerDriver>> = {
  kafka,
  postgres,
  s3,
  sftp,
};
