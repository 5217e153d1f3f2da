import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { chromium } from 'playwright-core';
import type { Lack } from './needs';

const executablePath = process.env['PATH']!.split(':')
  .map((directory) => join(directory, 'chromium'))
  .find(existsSync);

export const noBrowser: Lack = executablePath ? undefined : 'chromium is not on the PATH';

export function launchBrowser() {
  const args = ['--disable-gpu', '--disable-quic', '--disable-background-networking', '--disable-component-update'];
  return chromium.launch({ executablePath, args });
}
