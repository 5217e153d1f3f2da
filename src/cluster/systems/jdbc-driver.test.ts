import { once } from 'node:events';
import { existsSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import * as needs from '../../../integration-tests/support/needs';
import { driverPath, jdbcDriver } from './jdbc-driver';

async function repository(content: Buffer) {
  const paths: string[] = [];
  const server = createServer(({ url }, response) => (paths.push(url!), response.end(content)));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const env = {
    XDG_CACHE_HOME: mkdtempSync(join(tmpdir(), 'jdbc-')),
    NIFI_TESTKIT_MAVEN_REPOSITORY: `http://127.0.0.1:${(server.address() as AddressInfo).port}/maven/`,
  };
  const remove = () => {
    server.close().closeAllConnections();
    rmSync(env.XDG_CACHE_HOME, { recursive: true });
  };
  return { env, paths, [Symbol.dispose]: remove };
}

test('a download with another checksum is refused, and is not kept', async () => {
  using mirror = await repository(Buffer.from('<html>Please log in</html>'));
  await expect(jdbcDriver(mirror.env)).rejects.toThrow(/another checksum.*NIFI_TESTKIT_MAVEN_REPOSITORY/);
  expect(existsSync(driverPath(mirror.env))).toBe(false);
});

needs.suite('the real driver', [needs.file(driverPath(), 'run npm run images')], () => {
  test('is downloaded once, and kept', async () => {
    const jar = readFileSync(driverPath());
    using mirror = await repository(jar);
    await jdbcDriver(mirror.env);
    expect((await jdbcDriver(mirror.env)).equals(jar)).toBe(true);
    expect(readFileSync(driverPath(mirror.env)).equals(jar)).toBe(true);
    expect(mirror.paths).toEqual(['/maven/org/postgresql/postgresql/42.7.5/postgresql-42.7.5.jar']);
  });
});
