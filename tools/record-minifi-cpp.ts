import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { CONFIGS, HOSTNAME, type Recording } from '../fixtures/minifi-cpp/configs';
import { logPattern } from '../src/engines/minifi-cpp/log';

/** Records what the agent in `NIFI_TESTKIT_MINIFI_CPP_IMAGE` does with each of our configurations, for tests without one. */

const RUN = `cat > conf/config.yml
printf 'spdlog.pattern=%s\\nappender.stderr=stderr\\nlogger.root=INFO,stderr\\n' "$PATTERN" > conf/minifi-log.properties
mkdir /tmp/input; echo 21 > /tmp/input/reading.txt
./bin/minifi -p nifi.flowfile.repository.class.name=NoOpRepository -p nifi.content.repository.class.name=VolatileContentRepository > /tmp/log 2>&1 &
while kill -0 $! && ! grep -q "MiNiFi started" /tmp/log; do sleep 0.1; done
for step in $(seq 30); do kill -0 $! || break; [ -n "$(ls /tmp/output)" ] && break; sleep 0.1; done
sleep 0.3; kill -0 $! || echo EXITED
[ -n "$(ls /tmp/output)" ] && echo WROTE
cat /tmp/log`;

function hashOf(config: string): string {
  return createHash('sha256').update(config).digest('hex');
}

function record(image: string, config: string): Recording {
  const options = ['--rm', '-i', '--network', 'none', '-e', `PATTERN=${logPattern(HOSTNAME)}`, '--entrypoint', 'sh'];
  const printed = execFileSync('docker', ['run', ...options, image, '-c', RUN], { input: config, stdio: 'pipe' });
  const lines = printed.toString().split('\n');
  return {
    sha256: hashOf(config),
    exited: lines.includes('EXITED'),
    wroteOutput: lines.includes('WROTE'),
    log: lines.filter((line) => /\] \[(warning|error|critical)\] |\] MiNiFi started$/.test(line)),
  };
}

const image = process.env['NIFI_TESTKIT_MINIFI_CPP_IMAGE'];
if (!image) throw new Error('Set NIFI_TESTKIT_MINIFI_CPP_IMAGE to an image of MiNiFi C++.');
const file = resolve(__dirname, '../fixtures/minifi-cpp/recordings.json');
const earlier = (existsSync(file) ? JSON.parse(readFileSync(file, 'utf8')) : {}) as Record<string, Recording>;
const recordings = Object.entries(CONFIGS).map(([name, config]) => [
  name,
  earlier[name]?.sha256 === hashOf(config) ? earlier[name] : record(image, config),
]);
writeFileSync(file, `${JSON.stringify(Object.fromEntries(recordings), undefined, 2)}\n`);
