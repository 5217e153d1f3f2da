import { randomUUID } from 'node:crypto';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Api } from '../../src/docker/api';
import { findDaemon } from '../../src/docker/daemon';
import { Docker } from '../../src/docker/docker';
import { hostNodeImage, nodeImage } from '../../src/docker/node-image';
import * as needs from '../support/needs';
import { docker, linux } from './daemons';
import { serveRegistry } from './registry';

needs.suite('images', [needs.docker, linux], () => {
  const connect = () => Docker.connect(findDaemon(), { id: randomUUID() });
  const config = mkdtempSync(join(tmpdir(), 'docker-config-'));
  const logIn = (login) =>
    writeFileSync(join(config, 'config.json'), JSON.stringify({ auths: { [registry.host]: { auth: btoa(login) } } }));
  let registry;
  let daemon;
  beforeAll(async () => {
    registry = await serveRegistry();
    daemon = await connect();
    process.env['DOCKER_HOST'] = findDaemon().url;
    process.env['DOCKER_CONFIG'] = config;
  });
  afterAll(() => {
    registry.close();
    rmSync(config, { recursive: true });
  });

  test.each([
    ['a wrong password', 'me:wrong', 'private:1', /unauthorized|401/i],
    ['an unknown name', 'me:secret', 'absent:1', /manifest unknown|not found/],
    ['a failure after the download began', 'me:secret', 'broken:1', /verification failed|digest/],
  ])('a pull reports %s', async (_, login, name, reason) => {
    logIn(login);
    const error = await daemon.ensureImage(`${registry.host}/${name}`, () => {}).catch((each) => each);
    expect(error).toMatchObject({ code: 'NO_IMAGE', message: expect.stringMatching(reason) });
    expect(error.message).toMatch(new RegExp(`${name}[^]*docker login`));
  });

  test.each([
    ['a rate limit', 'limited:1', /limits how often you may pull.*NIFI_TESTKIT_IMAGE_MIRROR/],
    ['a missing architecture', 'foreign:1', /no build for the daemon's architecture/],
  ])('a pull gives advice that fits %s', async (_, name, advice) => {
    logIn('me:secret');
    await expect(daemon.ensureImage(`${registry.host}/${name}`, () => {})).rejects.toThrow(advice);
  });

  test("a pull uses the user's login and shows its progress, once", async () => {
    logIn('me:secret');
    const image = `${registry.host}/private:1`;
    const lines = [];
    await Promise.all([1, 2].map(() => daemon.ensureImage(image, (line) => lines.push(line))));
    expect(await docker(undefined, 'rmi', image)).toContain('Deleted');
    expect(lines[0]).toBe(`Pulling ${image}`);
    expect(lines[1]).toMatch(/: \d of 3 MB$/);
    expect(lines.filter((line) => line.startsWith('Pulled'))).toHaveLength(1);
  });

  test('a name that is none never reaches the daemon', async () => {
    await expect(daemon.hasImage('../containers')).rejects.toThrow('is not an image name');
  });

  test("once the host's Node is an image, no run asks a registry", async () => {
    const api = new Api(findDaemon());
    const image = await hostNodeImage(api);
    const progress = jest.fn();
    expect(await nodeImage(api, daemon.facts.arch, progress, `${registry.host}/absent:1`)).toBe(image);
    expect(progress).not.toHaveBeenCalled();
  });

  test('two runs that build the same image at once both get it', async () => {
    const files = [{ path: '/opt/a.js', content: `console.log('${randomUUID()}')` }];
    const runs = await Promise.all([connect(), connect()]);
    const [first, second] = await Promise.all(runs.map((each) => each.runtimeImage(files, () => {})));
    await Promise.all(runs.map((each) => each.removeAll()));
    const printed = await docker(undefined, 'run', '--rm', '--network=none', first, 'node', '/opt/a.js');
    await docker(undefined, 'rmi', first);
    expect(second).toBe(first);
    expect(files[0].content).toContain(`'${printed}'`);
  });
});
