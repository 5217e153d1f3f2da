import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import type { Suite } from './case';

const FOLDER = join(__dirname, '../cases');

/** Everything that a file in `cases` exports. */
export const SUITES = readdirSync(FOLDER).flatMap((name) => Object.values<Suite>(require(join(FOLDER, name))));
