import { readFileSync, writeFileSync } from 'node:fs';
import { unzipSync, zipSync } from 'fflate';
import {
  defineProcessor,
  DockerTestCluster,
  GetFile,
  NamedFilesOutputValidator,
  Processor,
  PutFile,
  SingleFileOutputValidator,
  TestRunner,
} from 'nifi-testkit';
import { Counter, NumberFiles } from '../fixtures/processors/numbering';
import { Salutation, StrictSalutation } from '../fixtures/processors/salutation';
import { ScrollPages } from '../fixtures/processors/scroll-pages';
import * as needs from './support/needs';
import { failureOf, onEach, PATIENT, TARGETS } from './support/targets';

const NAR = 'fixtures/salutation-nar/target/salutation-nar-1.0.0.nar';

const GREETINGS = { B: 'Hi!text', b: 'Hi!text', A: 'textHi!', a: 'textHi!' };
const REFUSAL = {
  component: 'StrictSalutation',
  subject: 'BeforeOrAfter',
  input: 'C',
  explanation: 'must be B, b, A or a',
};

const FULL_PAGE = JSON.stringify({ _scroll_id: 'abc', hits: { hits: [{ id: 1 }] } });
const LAST_PAGE = JSON.stringify({ _scroll_id: 'abc', hits: { hits: [] } });
const NEXT = { text: '{"scroll":"2m","scroll_id":"abc"}', attributes: { 'index.scroll.uri': '_search/scroll' } };

function expectFork(events, page, next) {
  expect(events.filter(({ type }) => type !== 'DROP')).toMatchObject([
    { type: 'FORK', parentUuids: [page.attributes.uuid], childUuids: [next.attributes.uuid] },
    { type: 'CONTENT_MODIFIED', flowFileUuid: next.attributes.uuid },
    { type: 'ROUTE', flowFileUuid: next.attributes.uuid, relationship: 'next' },
  ]);
}

describe('through TestRunner', () => {
  test.each(Object.entries(GREETINGS))('%s places the salutation', async (beforeOrAfter, text) => {
    await using runner = new TestRunner(StrictSalutation({ salutation: 'Hi!', beforeOrAfter }));
    await runner.enqueue('text').run();
    expect(await runner.flowFiles('success')).toMatchObject([{ text }]);
  });

  test('both properties are required', () => {
    const runner = new TestRunner(Salutation({ salutation: 'Hi!', beforeOrAfter: 'B' }));
    runner.setProperty('Salutation', null).setProperty('BeforeOrAfter', null);
    expect(runner.validate()).toMatchObject([{ subject: 'Salutation' }, { subject: 'BeforeOrAfter' }]);
  });

  test('C is valid and fails while processing, unless there is a validator for it', async () => {
    await using runner = new TestRunner(Salutation({ salutation: 'Hi!', beforeOrAfter: 'C' }));
    expect(runner.validate()).toEqual([]);
    await runner.enqueue('text').run();
    expect(await runner.flowFiles('failure')).toMatchObject([{ text: 'text' }]);
    expect(new TestRunner(StrictSalutation({ salutation: 'Hi!', beforeOrAfter: 'C' })).validate()).toEqual([REFUSAL]);
  });

  test('a page with hits also gives the request for the next', async () => {
    await using runner = new TestRunner(ScrollPages({ scrollDuration: '${minutes}m' }));
    await runner.enqueue(FULL_PAGE, { minutes: '2' }).enqueue(LAST_PAGE).enqueue('no JSON').run();
    const [pages, next] = [await runner.flowFiles('success'), await runner.flowFiles('next')];
    expect(pages).toMatchObject([{ text: FULL_PAGE }, { text: LAST_PAGE }]);
    expect(next).toMatchObject([NEXT]);
    expect(await runner.flowFiles('failure')).toMatchObject([{ text: 'no JSON' }]);
    expectFork(runner.provenance, pages[0], next[0]);
  });

  test('the duration cannot be empty', () => {
    expect(new TestRunner(ScrollPages({ scrollDuration: '' })).validate()).toMatchObject([
      { subject: 'Scroll Duration' },
    ]);
  });
});

/** Scenario 19, for the two processors in either language. */
function salutations(target, lenient, strict, options) {
  test('places the salutation by an expression, and fails on C', async () => {
    await using cluster = target.cluster();
    const flow = await cluster.deployFlow(
      lenient({ salutation: 'Hi!', beforeOrAfter: '${at}' }).terminate('failure'),
      options,
    );
    await flow.send(
      'Salutation',
      [...Object.keys(GREETINGS), 'C'].map((at) => ({ content: 'text', attributes: { at } })),
    );

    const greeted = await flow.receive('Salutation', { count: 4, ...PATIENT });
    expect(Object.fromEntries(greeted.map(({ attributes, text }) => [attributes.at, text]))).toEqual(GREETINGS);
    expect(await flow.receive('Salutation', { relationship: 'failure', ...PATIENT })).toMatchObject([{ text: 'text' }]);
    const changes = (await flow.provenance()).filter(({ type }) => type === 'CONTENT_MODIFIED');
    expect(changes.map(({ component }) => component)).toEqual(Array(4).fill('Salutation'));
  });

  test('a validator refuses C before anything runs', async () => {
    await using cluster = target.cluster();
    const flow = GetFile('/tmp/input').to(strict({ salutation: 'Hi!', beforeOrAfter: 'C' }));
    await expect(cluster.deployFlow(flow, options)).rejects.toMatchObject({ code: 'INVALID_FLOW', details: [REFUSAL] });
  });
}

onEach(
  (target) => {
    salutations(target, Salutation, StrictSalutation, {});

    test('a page forks into the request for the next', async () => {
      await using cluster = target.cluster();
      const flow = await cluster.deployFlow(ScrollPages({ scrollDuration: '2m' }));
      await flow.send('ScrollPages', [{ content: FULL_PAGE }, { content: LAST_PAGE }]);
      const pages = await flow.receive('ScrollPages', { count: 2, ...PATIENT });
      const next = await flow.receive('ScrollPages', { relationship: 'next', ...PATIENT });
      expect(next).toMatchObject([NEXT]);
      expectFork(await flow.provenance(), pages[0], next[0]);
    });

    test('a processor has its imports and its service', async () => {
      await using cluster = target.cluster(new NamedFilesOutputValidator({ 'a.txt': 'number: 7\nname: a\n' }));
      await cluster.putTestData('', { name: 'a.txt' });
      await cluster.deployFlow(
        GetFile('/tmp/input')
          .to(NumberFiles({ counter: Counter({ start: 7 }) }))
          .to(PutFile('/tmp/output')),
      );
      await cluster.assertOutput(PATIENT);
    });
  },
  ['local', 'embedded'],
);

needs.suite('as a NAR on nifi', [needs.nifi, needs.file(NAR, 'run npm run images -- salutation')], () => {
  const inJava = (type) => (options) =>
    Processor(`com.example.${type}`, { Salutation: options.salutation, BeforeOrAfter: options.beforeOrAfter });
  const nifi = TARGETS.find(({ name }) => name === 'nifi');

  test('a processor in TypeScript is refused there', async () => {
    await using cluster = new DockerTestCluster(undefined, { engine: 'nifi' });
    expect(await failureOf(cluster.deployFlow(Salutation({ salutation: 'Hi!', beforeOrAfter: 'B' })))).toContain(
      'embedded',
    );
  });

  salutations(nifi, inJava('Salutation'), inJava('StrictSalutation'), { nars: [NAR] });

  test('a NAR that was built without its documentation runs too, and its properties are checked', async () => {
    const entries = unzipSync(readFileSync(NAR), { filter: ({ name }) => !name.startsWith('META-INF/docs') });
    await using cluster = new DockerTestCluster(new SingleFileOutputValidator('Hi!text'), { engine: 'nifi' });
    const nars = ['.cache/undocumented.nar'];
    writeFileSync(nars[0], zipSync(entries));
    const flowWith = (properties) =>
      GetFile('/tmp/input').to(Processor('Salutation', properties)).to(PutFile('/tmp/output'));

    expect(await cluster.validateFlow(flowWith({ Salutation: 'Hi!' }), { nars })).toMatchObject([
      { subject: 'BeforeOrAfter' },
    ]);
    await cluster.deployFlow(flowWith({ Salutation: 'Hi!', BeforeOrAfter: 'B' }), { nars });
    await cluster.putTestData('text');
    await cluster.assertOutput(PATIENT);
  });

  test('a later test does not have the NAR', async () => {
    await using cluster = new DockerTestCluster(undefined, { engine: 'nifi' });
    const flow = inJava('Salutation')({ salutation: 'Hi!', beforeOrAfter: 'B' });
    expect(await failureOf(cluster.deployFlow(flow))).toContain('has no such processor');
  });
});

describe('a definition in a test file', () => {
  const Inline = defineProcessor({ extends: Salutation, name: 'Inline' });
  const flow = GetFile('/tmp/input')
    .to(Inline({ salutation: 'Hi!', beforeOrAfter: 'A' }))
    .to(PutFile('/tmp/output'));

  onEach(
    (target) =>
      test('runs', async () => {
        await using cluster = target.cluster(new SingleFileOutputValidator('textHi!'));
        await cluster.putTestData('text');
        await cluster.deployFlow(flow);
        await cluster.assertOutput(PATIENT);
      }),
    ['local'],
  );

  onEach(
    (target) =>
      test('has to move to a module of its own', async () => {
        await using cluster = target.cluster();
        expect(await failureOf(cluster.deployFlow(flow))).toMatch(/custom-processors.test.ts.*a module of its own/);
      }),
    ['embedded'],
  );
});
