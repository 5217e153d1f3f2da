import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { TestkitError } from '../../common/errors';
import { chooseVersion, withReason } from './version';

const environment = process.env;
let project = '';

beforeEach(() => {
  project = mkdtempSync(join(tmpdir(), 'project-'));
  mkdirSync(join(project, 'tests'));
  jest.spyOn(process, 'cwd').mockReturnValue(join(project, 'tests'));
});

afterEach(() => {
  process.env = environment;
  jest.restoreAllMocks();
  rmSync(project, { recursive: true });
});

function choose({ exported, setting, variable, cluster, deployment = {}, engine = 'nifi' }: any) {
  process.env = { NIFI_TESTKIT_NIFI_IMAGE: variable };
  writeFileSync(join(project, 'package.json'), `\ufeff${JSON.stringify({ 'nifi-testkit': setting })}`);
  const origin = exported && { dialect: 'nifi', file: 'flow.json', version: exported };
  return chooseVersion(engine, { origin }, deployment, { engine, hasDocker: true, ...cluster });
}

const setting = { nifiVersion: '2.5.0' };

test.each([
  [{}, undefined],
  [{ exported: '1.28.1' }, undefined],
  [{ exported: '2.9.0' }, '2.9.0'],
  [{ exported: '2.6.0.4.12.0.0-147' }, '2.6.0'],
  [{ exported: '2.12.0' }, '2.12.0'],
  [{ exported: '2026.1.20' }, '2.11.0'],
  [{ exported: '2.9.0', setting: { nifiVersion: 'auto' } }, '2.9.0'],
  [{ exported: '2.9.0', setting }, '2.5.0'],
  [{ setting }, '2.5.0'],
  [{ exported: '2.9.0', setting, variable: 'own' }, 'own'],
  [{ setting, variable: 'own', cluster: { version: '2.4.0' } }, '2.4.0'],
  [{ cluster: { version: '2.4.0' }, deployment: { image: 'mine' } }, 'mine'],
  [{ exported: '2.9.0', deployment: { version: '2.3.0' } }, undefined],
  [{ exported: '2.9.0', setting, engine: 'minifi-cpp' }, undefined],
])('%j runs on %s, where nothing stands for the default image', (given, expected) => {
  const { image, version } = choose(given);
  expect(image ?? version).toBe(expected);
});

test("the other engines follow the project or the export, and MiNiFi's own version is not NiFi's", () => {
  expect(choose({ engine: 'embedded', exported: '2.9.0', setting }).nifiVersion).toBe('2.5.0');
  expect(choose({ engine: 'minifi-cpp', exported: '2.9.0', deployment: { version: '1.0.0' } }).nifiVersion).toBe(
    '2.9.0',
  );
});

test.each([
  [{ nifiVersion: 2.9 }, /"nifiVersion" in .*package\.json must be "auto" or a version.* not 2\.9/],
  [{ nifiVersion: '1.28.1' }, /from "2\.3\.0" on/],
  [{ nifiVerison: '2.9.0' }, /package\.json.*nifiVersion/],
  ['2.9.0', /package\.json/],
])('the setting %j is refused', (setting, message) => {
  expect(() => choose({ setting })).toThrow(message);
});

test('a missing image that the test did not ask for comes with the reason, and with how to choose another', () => {
  const error = new TestkitError('NO_IMAGE', 'Could not pull apache/nifi:2.9.0.');
  expect((withReason(error, choose({ exported: '2.9.0' })) as Error).message).toMatch(
    /^The flow from flow\.json was exported by NiFi 2\.9\.0.*Could not pull.*`version`.*"nifiVersion": "2\.3\.0"/s,
  );
  expect(withReason(error, choose({ deployment: { version: '2.9.0' } }))).toBe(error);
});
