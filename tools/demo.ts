import { readFile } from 'node:fs/promises';
import {
  GetFile,
  LocalTestCluster,
  NamedFilesOutputValidator,
  PutFile,
  ReplaceText,
  UpdateAttribute,
} from 'nifi-testkit';

async function main(): Promise<void> {
  const flow = GetFile('/tmp/input')
    .schedule({ period: '1 day' })
    .to(ReplaceText({ searchValue: 'Arizona', replacementValue: 'Florida' }))
    .to(UpdateAttribute({ filename: 'result.csv' }))
    .to(PutFile('/tmp/output'));
  const employees = await readFile('fixtures/employees.csv', 'utf8');

  await using cluster = new LocalTestCluster(
    new NamedFilesOutputValidator({ 'result.csv': employees.replaceAll('Arizona', 'Florida') }),
  );
  await cluster.putTestData(employees);
  await cluster.deployFlow(flow);
  await cluster.assertOutput();

  console.log(`fixtures/employees.csv\n\n${employees}`);
  console.log(
    `${flow
      .toGraph()
      .components.map(({ name }) => name)
      .join(' -> ')}, on the embedded engine\n`,
  );
  console.log(`/tmp/output/result.csv\n\n${(await cluster.readFile('/tmp/output/result.csv')).toString()}`);
}

void main();
