import { createHash } from 'node:crypto';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { Api } from './api';
import { credentialsFor } from './credentials';
import { findDaemon } from './daemon';

let folder;
beforeEach(() => (folder = mkdtempSync(join(tmpdir(), 'docker-config-'))));
afterEach(() => rmSync(folder, { recursive: true }));

function write(path, content, mode = 0o644) {
  mkdirSync(dirname(join(folder, path)), { recursive: true });
  writeFileSync(join(folder, path), typeof content === 'string' ? content : JSON.stringify(content), { mode });
}

function writeContext(name, Host) {
  const id = createHash('sha256').update(name).digest('hex');
  write(`contexts/meta/${id}/meta.json`, { Endpoints: { docker: { Host } } });
  return id;
}

const find = (env) => findDaemon(undefined, { DOCKER_CONFIG: folder, ...env });

describe('findDaemon', () => {
  test.each([
    ['unix:///my sockets/docker.sock', { socketPath: '/my sockets/docker.sock' }],
    ['npipe:////./pipe/engine', { socketPath: '//./pipe/engine' }],
    ['tcp://daemon.test:1234', { host: 'daemon.test', port: '1234' }],
    ['daemon.test', { host: 'daemon.test', port: 2375 }],
    ['tcp://[::1]:1234', { host: '::1', port: '1234' }],
  ])('reads DOCKER_HOST=%s', (DOCKER_HOST, options) => {
    expect(find({ DOCKER_HOST }).options).toEqual(options);
  });

  test('takes TLS files from DOCKER_CERT_PATH, or else from the configuration folder', () => {
    write('ca.pem', 'default');
    write('certs/ca.pem', 'chosen');
    const env = { DOCKER_HOST: 'tcp://daemon.test', DOCKER_TLS_VERIFY: '1' };
    expect(find(env).options).toMatchObject({ protocol: 'https', port: 2376, rejectUnauthorized: true, ca: 'default' });
    expect(find({ ...env, DOCKER_CERT_PATH: join(folder, 'certs') }).options.ca).toBe('chosen');
  });

  test('names the TLS files that are missing', () => {
    const env = { DOCKER_HOST: 'tcp://daemon.test', DOCKER_TLS_VERIFY: '1', DOCKER_CERT_PATH: join(folder, 'certs') };
    expect(() => find(env)).toThrow(/DOCKER_CERT_PATH is .*certs, which has no ca.pem.*"\/certs\/client"/);
    write('certs/ca.pem', 'authority');
    const address = find(env);
    expect(address.source).toMatch(/^DOCKER_HOST, with no cert.pem or key.pem in .*certs$/);
    const replaced = jest.replaceProperty(process, 'env', env);
    expect(new Api(address).client.modem).toMatchObject({ ca: 'authority', cert: undefined });
    replaced.restore();
  });

  test('reaches ssh:// through the ssh command, with the host never read as an option', () => {
    expect(find({ DOCKER_HOST: "ssh://me@box.test:2222/run/it's.sock" }).tunnel.slice(-7)).toEqual([
      '-l',
      'me',
      '-p',
      '2222',
      '--',
      'box.test',
      String.raw`docker --host 'unix:///run/it'\''s.sock' system dial-stdio`,
    ]);
  });

  test('prefers DOCKER_HOST, then DOCKER_CONTEXT, then the current context', () => {
    writeContext('rootless', 'unix:///rootless.sock');
    write(`contexts/tls/${writeContext('far', 'tcp://far.test:2376')}/docker/key.pem`, 'secret');
    write('config.json', '\uFEFF{"currentContext": "rootless"}\r\n');
    expect(find({}).url).toBe('unix:///rootless.sock');
    expect(find({ DOCKER_CONTEXT: 'far' }).options).toMatchObject({ protocol: 'https', key: 'secret' });
    expect(find({ DOCKER_CONTEXT: 'far', DOCKER_HOST: 'unix:///a.sock' }).url).toBe('unix:///a.sock');
    expect(find({ DOCKER_CONTEXT: 'default' }).source).toMatch(/default/);
  });

  test('names what is wrong, and never a password', () => {
    expect(() => find({ DOCKER_CONTEXT: 'gone' })).toThrow(/context "gone".*docker context ls/);
    expect(() => find({ DOCKER_HOST: 'ftp://box.test' })).toThrow(/DOCKER_HOST is not usable: "ftp:\/\/box.test"/);
    expect(() => find({ DOCKER_HOST: 'ssh://me:hunter2@box.test' })).toThrow('"ssh://me:***@box.test"');
    write('config.json', '{"auths": hunter2}');
    expect(() => find({})).toThrow(/config.json: it is not valid JSON/);
  });

  test("copies a dockerode client's settings as plain data", () => {
    const modem = { host: 'daemon.test', port: 2376, protocol: 'https', ca: [Buffer.from('one')], Promise };
    const { url, options } = JSON.parse(JSON.stringify(findDaemon({ modem })));
    expect(url).toBe('https://daemon.test:2376');
    expect(options).toEqual({ host: 'daemon.test', port: 2376, protocol: 'https', ca: ['one'] });
    expect(() => findDaemon({})).toThrow(/made with `new Docker/);
  });
});

describe('credentialsFor', () => {
  const progress = jest.fn();
  const ask = (image, env = {}) => credentialsFor(image, progress, { DOCKER_CONFIG: folder, PATH: folder, ...env });
  const auth = (text) => ({ auth: Buffer.from(text).toString('base64') });

  test("gives each registry its own login, and no other's", async () => {
    write('config.json', {
      auths: { 'https://index.docker.io/v1/': auth('hub:a:b'), 'https://images.test:5000': auth('corp:c') },
    });
    expect(await ask('apache/nifi:2.3.0')).toMatchObject({ username: 'hub', password: 'a:b' });
    expect(await ask('node:20')).toMatchObject({ username: 'hub' });
    expect(await ask('images.test:5000/team/nifi')).toMatchObject({ username: 'corp' });
    expect(await ask('images.test/team/nifi')).toBeUndefined();
  });

  test('takes DOCKER_AUTH_CONFIG first, for the registries that it lists', async () => {
    write('config.json', { auths: { 'a.test': auth('file:a'), 'b.test': { username: 'file', password: 'b' } } });
    const env = {
      DOCKER_AUTH_CONFIG: JSON.stringify({ auths: { 'a.test': auth('ci:a'), 'docker.io': auth('ci:hub') } }),
    };
    expect(await ask('a.test/x', env)).toMatchObject({ username: 'ci', password: 'a' });
    expect(await ask('node', env)).toMatchObject({ username: 'ci', password: 'hub' });
    expect(await ask('b.test/x', env)).toMatchObject({ username: 'file', password: 'b' });
    await expect(ask('node', { DOCKER_AUTH_CONFIG: '{hunter2' })).rejects.toThrow(
      /^DOCKER_AUTH_CONFIG is not valid JSON/,
    );
  });

  test("asks the registry's helper before the general store", async () => {
    write('config.json', { credsStore: 'store', credHelpers: { 'images.test': 'cloud' } });
    const answer = (user) => `#!/bin/sh\nread server\necho '{"Username":"${user}","Secret":"'$server'"}'`;
    write('docker-credential-cloud', answer('<token>'), 0o755);
    write('docker-credential-store', answer('me'), 0o755);
    expect(await ask('images.test/a')).toEqual({ serveraddress: 'images.test', identitytoken: 'images.test' });
    expect(await ask('other.test/a')).toMatchObject({ username: 'me', password: 'other.test' });
  });

  test('goes on without credentials when the helper is missing, and says so', async () => {
    write('config.json', { credsStore: 'absent' });
    expect(await ask('images.test/a')).toBeUndefined();
    expect(progress).toHaveBeenCalledWith(expect.stringMatching(/docker-credential-absent failed.*ENOENT/));
  });
});
