import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import {
  ControllerService,
  GetFile,
  MapCacheClientService,
  MapCacheServer,
  Processor,
  PutFile,
  SingleFileOutputValidator,
  UpdateAttribute,
  type FlowSource,
  type TestCluster,
} from 'nifi-testkit';
import { driverPath } from '../../src/cluster/systems/jdbc-driver';
import { nifiBaseline } from './baseline';
import { clusterOn } from './ours';
import { printComparison, timed } from './samples';
import { chain, WORKLOADS } from './workloads';

const TESTS = 20;
const BASELINES = 2;
const SALUTATION_NAR = 'fixtures/salutation-nar/target/salutation-nar-1.0.0.nar';
/** The assembled image has no scripting. This is the path of nifi-scripting-nar for its version. */
const SCRIPTING_NAR = process.env['NIFI_TESTKIT_SCRIPTING_NAR'];

interface Case {
  /** Moves the input to the output. */
  readonly flow: (cluster: TestCluster) => FlowSource | Promise<FlowSource>;
  readonly nars?: readonly string[];
}

const input = (): ReturnType<typeof GetFile> => GetFile('/tmp/input');
const output = (): ReturnType<typeof PutFile> => PutFile('/tmp/output');

async function withDriver(cluster: TestCluster): Promise<FlowSource> {
  const pool = ControllerService('DBCPConnectionPool', {
    'Database Connection URL': 'jdbc:postgresql://database/postgres',
    'Database Driver Class Name': 'org.postgresql.Driver',
    'database-driver-locations': await cluster.putTestResource('driver.jar', readFileSync(driverPath())),
  });
  return input().to(output()).withServices(pool);
}

const CASES: Readonly<Record<string, Case | undefined>> = {
  'a cache, a counter and a folder by expression': {
    flow: () =>
      input()
        .to(Processor('UpdateCounter', { 'counter-name': 'seen' }))
        .to(UpdateAttribute({ folder: 'output' }))
        .to(
          Processor('PutDistributedMapCache', {
            'Cache Entry Identifier': '${filename}',
            'Distributed Cache Service': MapCacheClientService({ serverHostname: 'localhost' }),
          }),
        )
        .to(PutFile('/tmp/${folder}'))
        .withServices(MapCacheServer()),
  },
  'a subprocess': {
    flow: () =>
      input().to(Processor('ExecuteStreamCommand', { 'Command Path': 'cat' }).route({ 'output stream': output() })),
  },
  'a Groovy script':
    SCRIPTING_NAR === undefined
      ? undefined
      : {
          nars: [SCRIPTING_NAR],
          flow: () => {
            const script = 'def each = session.get(); if (each) session.transfer(each, REL_SUCCESS)';
            return input()
              .to(Processor('ExecuteScript', { 'Script Engine': 'Groovy', 'Script Body': script }))
              .to(output());
          },
        },
  'a JDBC driver': { flow: withDriver },
  'the same custom NAR again': {
    nars: [SALUTATION_NAR],
    flow: () =>
      input()
        .to(Processor('com.example.Salutation', { Salutation: 'Hello', BeforeOrAfter: 'B' }))
        .to(output()),
  },
  'the same 50 processors': { flow: () => chain(50) },
  'the same 200 processors': { flow: () => chain(200) },
  '200 unseen processors': { flow: () => chain(200, randomUUID()) },
};

async function test({ flow, nars }: Case): Promise<void> {
  await using cluster = clusterOn('nifi');
  const content = randomUUID();
  await cluster.putTestData(content);
  await cluster.deployFlow(await flow(cluster), { nars });
  await cluster.assertOutput(new SingleFileOutputValidator(new RegExp(content)), { timeoutMs: 600_000 });
}

/** Flows that leave traces, and flows that come again. All have the baseline of the simple flow, which is the least that it can take. */
export async function reuseRows(pattern: RegExp): Promise<void> {
  const baseline: number[] = [];
  for (const [name, each] of Object.entries(CASES)) {
    const label = `nifi, reuse, ${name}`;
    if (!each || !pattern.test(label)) continue;
    while (baseline.length < BASELINES)
      baseline.push(await timed(() => nifiBaseline(WORKLOADS.simple, WORKLOADS.simple.inputs())));
    const ours: number[] = [];
    for (let turn = 0; turn < 2 * TESTS; turn++) ours.push(await timed(() => test(each)));
    printComparison(label, ours.slice(TESTS), baseline);
  }
}
