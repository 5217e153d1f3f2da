import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { parse } from 'yaml';
import * as dsl from '../../catalog/public';
import { fromMinifiCppManifest } from '../../catalog/read-manifest';
import { messageOf } from '../../common/errors';
import { Funnel, InputPort, merge, RemoteProcessGroup } from '../../flow/components';
import { simpleName, type FlowSource } from '../../flow/graph';
import { describeProblem } from '../../flow/problems';
import { parseFlow } from '../../formats/load';
import { AgentLog, isOfInterest, startProblems, type LogRecord } from './log';
import { toMinifiCppConfig } from './public';
import { translateFlow } from './translate/flow';
import { Vocabulary } from './translate/vocabulary';

const SHARED = resolve(__dirname, '../../../../shared/minifi-cpp');
const read = (path: string) => readFileSync(resolve(SHARED, path), 'utf8');

function recordsOf(text: string) {
  const records: LogRecord[] = [];
  const log = new AgentLog();
  log.onRecord((record) => records.push(record));
  text
    .trimEnd()
    .split('\n')
    .forEach((line) => log.hear(line));
  return records;
}

/** What a config makes the agent do, whatever its ids, names and timings. A property at its default counts as unset. */
function meaningOf(text: string, vocabulary: Vocabulary) {
  const config = parse(text);
  const [processors, services] = [config.Processors, config['Controller Services'] ?? []];
  const remotes = (config['Remote Process Groups'] ?? []).flatMap((group: any) =>
    group['Input Ports'].map(({ id }: any) => [id, `${group['transport protocol'] ?? 'RAW'} ${group.url}`]),
  );
  const labels = new Map<string, string>([
    ...remotes,
    ...(config.Funnels ?? []).map(({ id }: any) => [id, 'UpdateAttribute []']),
  ]);
  for (const node of [...services, ...processors]) {
    const wanted = { type: simpleName(node.class) };
    const { properties } = (vocabulary.agent.processor(wanted) ?? vocabulary.agent.service(wanted))!;
    const plain = (value: unknown) =>
      `${value as string}`.replace(/^0 (ms|sec)$/, '0').replace(/^(\d+)000 ms$/, '$1 s');
    const set = Object.entries(node.Properties)
      .filter(([name, value]) => plain(value) !== plain(properties.find((each) => each.name === name)?.default))
      // NiFi's default filter leaves out hidden files, as `Ignore Hidden Files` does already.
      .filter(([name]) => name !== 'File Filter')
      .map(([name, value]) => `${name}=${labels.get(value as string) ?? plain(value)}`);
    const ended = (node['auto-terminated relationships list'] ?? []).toSorted();
    labels.set(node.id, `${wanted.type} [${set.toSorted().join()}]${ended.join()}`);
  }
  const relationshipOf = (link: any) => link['source relationship names']?.join() || 'success';
  return config.Connections.map((link: any) => [
    labels.get(link['source id']),
    relationshipOf(link),
    labels.get(link['destination id']),
  ]).toSorted();
}

function recordings() {
  const vocabulary = new Vocabulary(fromMinifiCppManifest(JSON.parse(read('agent-manifest.json'))));
  const files = readdirSync(resolve(SHARED, 'cases'), { recursive: true, encoding: 'utf8' });
  const input = dsl.GetFile('/tmp/input');
  const output = dsl.PutFile('/tmp/output');
  const post = (url: string, options = {}) =>
    dsl.InvokeHTTP(url, { method: 'POST', requestHeaderAttributesPattern: 'filename', ...options });
  const toNifi = (transport: 'RAW' | 'HTTP') =>
    input.to(InputPort('from-minifi', RemoteProcessGroup('http://nifi:8080/nifi', { transport })));
  const clientTls = dsl.SSLContextService({
    cert: '/tmp/certs/client.crt',
    key: '/tmp/certs/client.key',
    caCert: '/tmp/certs/ca.crt',
  });
  const listener = dsl.ListenHTTP(8080, { cert: '/tmp/certs/server.pem', caCert: '/tmp/certs/ca.crt' });
  // The recording has a pattern for the subject too, in the agent's own form.
  const unusedLines = /^ *(Authorized DN Pattern|Log Level):.*\n/gm;

  test.each<[string, FlowSource]>([
    ['a-get-log-put/config.yml', input.to(dsl.LogAttribute()).to(output)],
    ['c-http/sender.config.yml', input.to(post('http://receiver:8080/contentListener'))],
    ['c-http/receiver.config.yml', dsl.ListenHTTP(8080).to(dsl.LogAttribute()).to(output)],
    [
      'd-mtls/sender.config.yml',
      input.to(post('https://receiver:8080/contentListener', { sslContextService: clientTls })),
    ],
    ['d-mtls/receiver.config.yml', listener.to(dsl.LogAttribute()).to(output)],
    ['e-s2s-http/config.yml', toNifi('HTTP')],
    ['e-s2s-raw/config.yml', toNifi('RAW')],
    [
      'f2-funnel/config.yml',
      merge(dsl.GetFile('/tmp/input/left'), dsl.GetFile('/tmp/input/right')).to(Funnel()).to(output),
    ],
    ['f4-fanout/config.yml', input.to([dsl.PutFile('/tmp/output/one'), dsl.PutFile('/tmp/output/two')])],
  ])('the DSL gives what the agent ran as %s', (file, flow) => {
    const [ours, recorded] = [toMinifiCppConfig(flow), read(`cases/${file}`)].map((text) =>
      meaningOf(text.replace(unusedLines, ''), vocabulary),
    );
    expect(ours).toEqual(recorded);
  });

  test.each(files.filter((file) => /config\.(yml|json)$/.test(file)))(
    '%s is accepted, and written back with its meaning',
    (file) => {
      const flow = parseFlow(read(`cases/${file}`), { dialect: 'minifi-cpp' });
      expect(translateFlow(flow.toGraph(), vocabulary, '/tmp').exits).not.toEqual([]);
      expect(meaningOf(toMinifiCppConfig(flow), vocabulary)).toEqual(
        meaningOf(read(`cases/${file.replace(/json$/, 'yml')}`), vocabulary),
      );
    },
  );

  test.each(files.filter((file) => file.endsWith('.log') && !file.includes('mock')))(
    '%s is read as a healthy run',
    (file) => {
      const records = recordsOf(read(`cases/${file}`));
      expect(records.filter(({ message }) => message === 'MiNiFi started')).toHaveLength(1);
      expect(startProblems(records)).toEqual([]);
      expect(records.filter((record) => isOfInterest(record) && record.level !== 'info')).toEqual([]);
    },
  );

  type Result = { exitCode: number | null; outputWritten: boolean; log: string[] };
  const results = Object.entries<Result>(JSON.parse(read('bad-configs/results.json'))).filter(
    ([name]) => name !== 'config-file-absent',
  );
  const loggedProblems = ({ log }: Result) =>
    startProblems(log.length === 0 ? [] : recordsOf(log.map((line) => `[2027-01-02 00:00:00.000] ${line}`).join('\n')));
  const refusalOf = (name: string) => {
    try {
      translateFlow(
        parseFlow(read(`bad-configs/${name}.yml`), { dialect: 'minifi-cpp' }).toGraph(),
        vocabulary,
        '/tmp',
      );
      return undefined;
    } catch (error) {
      return messageOf(error);
    }
  };
  const verdictOf = (name: string, result: Result) =>
    refusalOf(name) ?? loggedProblems(result).map(describeProblem).join('\n');

  /** Sound flows that fail only when data comes, which a check shows. */
  const DEPLOYABLE = [
    'invokehttp-connection-refused',
    'putfile-name-conflict',
    'rpg-unreachable',
    'rpg-port-without-properties',
  ];
  const broken = results.filter(([name, { outputWritten }]) => !outputWritten && !DEPLOYABLE.includes(name));

  test.each(broken)('%s, which gave no output, fails the deployment', (name, result) => {
    expect(verdictOf(name, result)).not.toBe('');
  });

  test.each(
    results.filter(([, { exitCode, log }]) => exitCode === 255 || log.some((line) => line.includes('Failed to start'))),
  )('the log of %s alone shows one failure', (_, result) => expect(loggedProblems(result)).toHaveLength(1));

  test.each([
    ['misspelled-property', 'Did you mean "Keep Source File"?'],
    ['bad-period', 'is not a time period'],
    ['unknown-controller-service-class', 'has no such service'],
    ['java-ssl-service-class', 'has no such service'],
    ['ssl-service-missing-files', 'cannot open the certificate file /nope.crt'],
    ['bad-integer', 'GetFile: "Batch Size": is not a valid value'],
    ['input-dir-missing', 'GetFile: failed to start: Input Directory "/nonexistent'],
    ['unknown-el-function', 'has no function nope()'],
  ])('%s is named as the cause', (name, cause) => {
    expect(verdictOf(name, new Map(results).get(name)!)).toContain(cause);
  });

  test.each([
    ...DEPLOYABLE,
    'control-ok',
    'short-class-name',
    'bogus-package-prefix',
    'yaml-native-scalars',
    'null-property',
    'duplicate-name',
    'connections-by-name-no-ids',
    'unterminated-relationship-used',
    'no-config-version',
  ])('%s deploys', (name) => {
    expect(verdictOf(name, new Map(results).get(name)!)).toBe('');
  });
}

// oxlint-disable-next-line jest/valid-describe-callback
if (existsSync(SHARED)) describe('against the recordings of real agents', recordings);
// oxlint-disable-next-line jest/no-disabled-tests, jest/expect-expect
else test.skip('against the recordings of real agents: ../shared/minifi-cpp is absent', () => {});
