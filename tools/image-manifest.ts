import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { fromNifiManifest } from '../src/catalog/read-manifest';
import type { Manifest } from '../src/catalog/types';

// The container ends by itself, whatever becomes of this process. It has bash, and no HTTP client.
const SCRIPT = String.raw`
  { ../scripts/start.sh & } | { sed '/Started Application/q' >&2; cat > /dev/null & }
  exec 3<> /dev/tcp/127.0.0.1/8080
  printf 'GET /nifi-api/flow/runtime-manifest HTTP/1.0\r\nHost: localhost:8080\r\n\r\n' >&3
  sed '1,/^\r$/d' <&3`;

/** Boots our NiFi image, with no network, and asks what it has installed. */
export async function imageManifest(): Promise<Manifest> {
  const container = ['--rm', '--pull=never', '--network=none', '--hostname=localhost', '--entrypoint=timeout'];
  const command = ['run', ...container, 'nifi-testkit/nifi:2.3.0', '170', 'bash', '-ec', SCRIPT];
  const { stdout } = await promisify(execFile)('docker', command, { maxBuffer: 2 ** 26 });
  return fromNifiManifest(JSON.parse(stdout));
}
