import { existsSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { DockerTestCluster, loadFlow } from 'nifi-testkit';
import { planOf } from '../dist/cli/scaffold/plan';
import { toYaml } from '../dist/cli/scaffold/yaml';
import { readFlowTests } from '../dist/flowtest/read';
import { deploy } from '../dist/flowtest/run-test';
import { Source } from '../dist/flowtest/source';
import * as needs from './support/needs';

const FOLDER = '../shared/flows';
const files = existsSync(FOLDER)
  ? readdirSync(FOLDER, { recursive: true, encoding: 'utf8' }).filter((file) => /^(?!minifi-cpp).*\//.test(file))
  : [];

/** With its outside systems left out, each of these still has a type that the assembled image lacks. */
const LACKS_A_TYPE =
  /Upgrade_Test_PG1|flow-with-jolt|flow2\.json|migrate-properties|Clinical_Ingestion|flow_for_it|JSON_Redis|Convert_To_Avro/;

/** What a user would put in a marked place, by the text of its line. */
const VALUES: [RegExp, string][] = [
  [
    /yours. For XSLT/,
    `{ content: '<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform"/>' }`,
  ],
  [/yours. For Schema File/, `{ content: '<xs:schema xmlns:xs="http://www.w3.org/2001/XMLSchema"/>' }`],
  [/A file of yours/, '{ content: sample }'],
  [/Keep Source File/, 'false'],
  [/Directory/, '/data/place'],
  [/For \w+ of .*RouteOnAttribute/, `"\${filename:equals('sample')}"`],
  [/./, 'sample'],
];

const scratch = mkdtempSync(join(tmpdir(), 'scaffold-'));
afterAll(() => rmSync(scratch, { recursive: true }));

async function deployScaffoldOf(file) {
  const flow = await loadFlow(join(FOLDER, file));
  const path = join(scratch, 'first.flowtest.yaml');
  const written = toYaml(planOf(flow.toGraph()), resolve(FOLDER, file));
  const fill = (line) => line.replace('FILL_ME_IN', () => VALUES.find(([pattern]) => pattern.test(line))![1]);
  writeFileSync(path, written.split('\n').map(fill).join('\n'));
  const [{ settings }] = readFlowTests(new Source(path));
  // Some of the flows are from a later NiFi than CI has.
  const version = process.env['NIFI_TESTKIT_NIFI_IMAGE'] ? undefined : '2.3.0';
  await using cluster = new DockerTestCluster({ engine: 'nifi', version });
  // The sample is no input that the flow's author meant, so only the deployment is judged.
  await deploy(cluster, flow, { ...settings, allowErrors: [{ message: /./ }] });
}

needs.suite('the scaffolds of published flows', [needs.nifi, needs.file(FOLDER)], () => {
  test.each(files.filter((file) => !LACKS_A_TYPE.test(file)))('%s deploys', async (file) => {
    await expect(deployScaffoldOf(file)).resolves.toBeUndefined();
  });

  test.each(files.filter((file) => LACKS_A_TYPE.test(file)))('%s is refused for its types', async (file) => {
    await expect(deployScaffoldOf(file)).rejects.toThrow('has no such');
  });
});
