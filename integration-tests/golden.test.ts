import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { GetFile, LocalTestCluster, PutFile, RecordsOutputValidator, UpdateAttribute } from 'nifi-testkit';
import { project } from './support/project';
import { BRIEF, failureOf } from './support/targets';

const user = project();
const at = (name) => join(user.folder, name);
const AVRO = readFileSync(join(__dirname, '../fixtures/records/snappy.avro'));
const copying = GetFile('/tmp/input')
  .to(UpdateAttribute({ trace: '${UUID()}' }).named('Tag'))
  .to(PutFile('/tmp/output'));

async function ran(...contents) {
  const cluster = new LocalTestCluster();
  for (const content of contents) await cluster.putTestData(content);
  return { cluster, flow: await cluster.deployFlow(copying) };
}

test('records are read from FlowFiles and from output files, and compared across all of them', async () => {
  const { cluster, flow } = await ran('id\n1\n', '{"id":2}');
  const rows = [{ id: 2 }, { id: 1 }];
  await expect(flow).toHaveRecords('Tag', rows, { order: 'any' });
  await expect(cluster).toHaveRecords(rows, { order: 'any' });
  await cluster.assertOutput(new RecordsOutputValidator([{ id: /^\d$/ }, { id: /^\d$/ }]));
  for (const all of [await flow.receive('Tag'), await cluster.readOutput()])
    expect((await Promise.all(all.map((each) => each.records()))).flat()).toEqual(expect.arrayContaining(rows));
  expect(
    await failureOf(expect(flow).toHaveRecords('Tag', [{ id: 1 }, { id: 3 }], { order: 'any', ...BRIEF })),
  ).toMatch(/row 2.*, id: expected 3, received 2/);
  expect(() => expect(flow).not.toHaveRecords('Tag', [])).toThrow('would pass on any wrong output');
});

test('Avro is stored as its records', async () => {
  await (await ran(AVRO)).cluster.assertGolden(at('avro'), { update: true });
  expect(readFileSync(at('avro/uuid.json'), 'utf8')).toContain('"id": 9007199254740993,\n');
  await expect((await ran(readFileSync(join(__dirname, '../fixtures/records/deflate.avro')))).cluster).toMatchGolden(
    at('avro'),
  );
});

test('an id that the test gave counts, and one that the flow made does not', async () => {
  const id = crypto.randomUUID();
  await (await ran(id)).flow.assertGolden('Tag', at('ids'), { update: true });
  await expect((await ran(id)).flow).toMatchGolden('Tag', at('ids'));
  const { flow } = await ran(crypto.randomUUID());
  expect(await failureOf(flow.assertGolden('Tag', at('ids'), { update: false, ...BRIEF }))).toContain(`- ${id}`);
});

test('no golden folder is written for no output', async () => {
  const { cluster } = await ran();
  expect(await failureOf(cluster.assertGolden(at('empty'), { update: true, ...BRIEF }))).toContain('no files');
  expect(existsSync(at('empty'))).toBe(false);
});

const BODY = `async () => {
  const cluster = new kit.LocalTestCluster();
  await cluster.putTestData(process.env.TEXT, { name: 'a.txt' });
  await cluster.deployFlow(kit.GetFile('/tmp/input').to(kit.PutFile('/tmp/output')));
  await CHECK('golden/a', { timeoutMs: process.env.TEXT === 'wrong' ? 300 : 30000 });
  await cluster.dispose();
}`;
const MATCHING = `test('a', ${BODY.replace('CHECK', 'expect(cluster).toMatchGolden')});`;

const RUNNERS = {
  Jest(isUpdate, env) {
    writeFileSync(at('golden.case.js'), `const kit = require('nifi-testkit');\n${MATCHING}`);
    return user.runJest(['golden.case', ...(isUpdate ? ['-u'] : [])], undefined, env);
  },
  Vitest(isUpdate, env) {
    writeFileSync(at('golden.mjs'), `import * as kit from 'nifi-testkit';\n${MATCHING}`);
    const config = "{ plugins: [flowTests()], test: { globals: true, include: ['golden.mjs'] } }";
    writeFileSync(
      at('vitest.config.mjs'),
      `import { flowTests } from 'nifi-testkit/vitest';\nexport default ${config};`,
    );
    return user.node(['node_modules/vitest/vitest.mjs', 'run', ...(isUpdate ? ['-u'] : [])], env);
  },
  'node:test'(isUpdate, env) {
    const test = `require('node:test')('a', ${BODY.replace('CHECK', 'cluster.assertGolden')});`;
    writeFileSync(at('golden.cjs'), `const kit = require('nifi-testkit');\n${test}`);
    return user.node(['golden.cjs'], { ...env, NIFI_TESTKIT_UPDATE: isUpdate ? '1' : '0' });
  },
};

test.each(Object.entries(RUNNERS))(
  '%s writes a missing folder, but not in CI, and rewrites it only when asked',
  (_, run) => {
    rmSync(at('golden'), { recursive: true, force: true });
    expect(run(false, { TEXT: 'one', CI: 'true' })).toMatchObject({
      status: 1,
      output: expect.stringContaining('none is written in CI'),
    });
    expect(run(false, { TEXT: 'one' }).status).toBe(0);
    expect(run(false, { TEXT: 'wrong' })).toMatchObject({ status: 1, output: expect.stringContaining('+ wrong') });
    expect(run(true, { TEXT: 'two' }).status).toBe(0);
    expect(readFileSync(at('golden/a/a.txt'), 'utf8')).toBe('two');
  },
);
