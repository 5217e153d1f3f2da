// Runs before anything is installed, so it is plain JavaScript. Installs if the lock file is newer than the packages, and builds.
const { execSync } = require('node:child_process');
const { statSync } = require('node:fs');

const changedAt = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
const isInstalled = changedAt('node_modules/.package-lock.json') >= changedAt('package-lock.json');
// Installing builds too.
execSync(isInstalled ? 'npm run --silent build' : 'npm ci --include=dev --no-audit --no-fund', { stdio: 'inherit' });
