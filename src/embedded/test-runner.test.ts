import { LogAttribute, Processor } from '../catalog/public';
import { Secret } from '../flow/public';
import { defineProcessor, defineService, StandardValidators, TestRunner } from './public';

const relationships = { success: '', failure: '' };
const runnerOf = (onTrigger, more = {}) =>
  new TestRunner(defineProcessor({ name: 'Subject', relationships, onTrigger, ...more })());
const texts = async (runner, relationship = 'success') =>
  (await runner.flowFiles(relationship)).map(({ text }) => text);

describe('a session', () => {
  test('loses nothing on a throw, and shows nothing of the work', async () => {
    await using runner = runnerOf(async (_, session) => {
      const flowFile = session.get();
      session.transfer(session.create(flowFile), 'success');
      await session.write(flowFile, 'changed');
      throw new Error('broken');
    });
    await expect(runner.enqueue('original').run()).rejects.toThrow('broken');
    expect([runner.queued, await texts(runner), runner.provenance]).toEqual([1, [], []]);
  });

  test('takes and makes nothing after its run', async () => {
    let kept;
    await using runner = runnerOf((_, session) => void (kept = session));
    await runner.enqueue().run();
    expect(() => kept.create()).toThrow('Is an await missing?');
    expect(() => kept.get()).toThrow('Is an await missing?');
  });

  test('gives a FlowFile back unchanged after a rollback', async () => {
    await using runner = runnerOf(async (_, session) => {
      const first = session.get();
      await session.write(first, 'changed');
      session.onCommit(() => expect('a rolled back action').toBe('never run'));
      session.rollback();
      session.transfer(session.get(), 'success');
    });
    await runner.enqueue('original').run();
    expect(await texts(runner)).toEqual(['original']);
  });

  test.each([
    ['neither transferred nor removed', (session) => session.get()],
    ['no relationship "sucess". Did you mean "success"?', (session) => session.transfer(session.get(), 'sucess')],
    ['no queue to go back to', (session) => session.requeue(session.create())],
    ['are not within', (session) => session.clone(session.get(), { offset: 1, size: 1 })],
    [
      'still being written. Is an await missing?',
      (session, flowFile = session.get()) => [session.write(flowFile, 'y'), session.transfer(flowFile, 'success')],
    ],
    [
      'already transferred',
      (session, flowFile = session.get()) => [session.remove(flowFile), session.putAttribute(flowFile, 'a', 'b')],
    ],
  ])('says: %s', async (message, misuse) => {
    await using runner = runnerOf((_, session) => void misuse(session));
    await expect(runner.enqueue('x').run()).rejects.toThrow(message);
    expect(runner.queued).toBe(1);
  });

  test('streams content that is too large for memory, and slices it without a copy', async () => {
    await using runner = runnerOf(async (_, session) => {
      const flowFile = session.get();
      await session.write(flowFile, session.read(flowFile));
      session.transfer(session.clone(flowFile, { offset: 1_000_000, size: 3 }), 'success');
      session.transfer(flowFile, 'failure');
    });
    const content = `${'a'.repeat(1_000_000)}xyz${'b'.repeat(99)}`;
    await runner.enqueue(content).run();
    expect([await texts(runner), (await texts(runner, 'failure'))[0] === content]).toEqual([['xyz'], true]);
  });

  test('takes chunks from a buffer that the source fills again', async () => {
    function* chunks(buffer = Buffer.alloc(2)) {
      for (const letter of 'abc') yield buffer.fill(letter);
    }
    await using runner = runnerOf(async (_, session) => {
      const flowFile = session.create();
      await session.write(flowFile, chunks());
      session.transfer(flowFile, 'success');
    });
    await runner.run();
    expect(await texts(runner)).toEqual(['aabbcc']);
  });

  test('keeps small content intact past the budget for memory', async () => {
    await using runner = new TestRunner(LogAttribute());
    const contents = Array.from({ length: 140 }, (_, index) => Buffer.alloc(250_000, index));
    for (const content of contents) runner.enqueue(content);
    await runner.run();
    const flowFiles = await runner.flowFiles('success');
    expect(contents.filter((content, index) => !content.equals(flowFiles[index].content))).toEqual([]);
  });

  test('can hold FlowFiles across runs and join them', async () => {
    await using runner = runnerOf(
      async (_, session, { bin, held }) => {
        held.push(session.get());
        session.migrate(held.slice(-1), bin);
        if (held.length < 2) return;
        bin.transfer(bin.create(...held), 'success');
        bin.remove(held);
        bin.commit();
      },
      { onScheduled: (context) => ({ bin: context.newSession(), held: [] }) },
    );
    await runner.enqueue('', { same: '1', differs: '1', uuid: 'mine' }).run();
    expect(runner.queued).toBe(1);
    await runner.enqueue('', { same: '1', differs: '2' }).run();
    const [{ attributes }] = await runner.flowFiles('success');
    expect(attributes).toEqual({ same: '1', path: './', filename: attributes.uuid, uuid: expect.any(String) });
    expect(runner.provenance.map(({ type }) => type).sort()).toEqual(['DROP', 'DROP', 'JOIN']);
  });
});

test('hooks run in order, a service after those that it uses', async () => {
  const calls = [];
  const Link = defineService({
    name: 'Link',
    properties: { next: { service: 'Link' } },
    onEnabled: (context) => [calls.push(`enable ${context.name}`), `${context.name}>${context.service('next')?.[1]}`],
    onDisabled: (context) => void calls.push(`disable ${context.name}`),
  });
  const Source = defineProcessor({
    name: 'Source',
    properties: { link: { service: Link } },
    onScheduled: (context) => context.service('link')[1],
    onTrigger: ({ state }) => state.set({ runs: `${state.get().runs ?? ''}|` }),
    onStopped: (_, chain) => void calls.push(`stop ${chain}`),
  });
  const runner = new TestRunner(Source({ link: Link({ next: Link().named('b') }).named('a') }));
  await runner.run({ times: 3 });
  await runner.dispose();
  expect(runner.state).toEqual({ runs: '|||' });
  expect(calls).toEqual(['enable b', 'enable a', 'stop a>b>undefined', 'disable a', 'disable b']);
});

test('a service that fails to stop does not leave another running', async () => {
  const disabled = [];
  const Link = defineService({
    name: 'Link',
    properties: { next: { service: 'Link' } },
    onEnabled() {},
    onDisabled({ name }) {
      disabled.push(name);
      throw new Error(`${name} is stuck`);
    },
  });
  const Source = defineProcessor({ name: 'Source', properties: { link: { service: Link } }, onTrigger() {} });
  const runner = new TestRunner(Source({ link: Link({ next: Link().named('b') }).named('a') }));
  await runner.run();
  await expect(runner.dispose()).rejects.toThrow('a is stuck');
  expect(disabled).toEqual(['a', 'b']);
});

test('a runner starts at the given time and zone, and can advance past a bin age', async () => {
  const merge = Processor('MergeContent', {
    'Minimum Number of Entries': 9,
    'Max Bin Age': '5 min',
    'Delimiter Strategy': 'Text',
    'Header File': "${now():format('HH:mm')} ",
  });
  await using runner = new TestRunner(merge, { now: '2026-03-28T23:00:00Z', timeZone: 'asia/tokyo' });
  await runner.enqueue('a').run({ times: 2 });
  expect(await runner.flowFiles('merged')).toEqual([]);
  await runner.advance('5 min').run();
  expect(await runner.flowFiles('merged')).toMatchObject([{ text: '08:05 a' }]);
});

describe('validation', () => {
  const Checked = defineProcessor({
    name: 'Checked',
    properties: {
      size: { name: 'Size', default: '1', expressions: 'attributes', validators: [StandardValidators.positiveInteger] },
      mode: { allowed: ['fast', 'slow'] },
      delay: {
        required: true,
        dependsOn: [{ name: 'mode', values: ['slow'] }],
        validators: [StandardValidators.timePeriod],
      },
      token: { sensitive: true, validators: [(_, input) => `${input} is too short`] },
    },
    dynamicProperties: { validators: [StandardValidators.regularExpression] },
    validate: (context) => (context.dynamicProperties.length > 1 ? [{ explanation: 'one pattern is enough' }] : []),
    onTrigger() {},
  });

  test.each([
    [{}, []],
    [{ size: '${amount}', mode: 'fast', delay: 'never' }, []],
    [{ size: 0 }, [{ component: 'Checked', subject: 'Size', input: '0', explanation: 'must be from 1 to 2147483647' }]],
    [{ size: '${a:b()}' }, [{ subject: 'Size', explanation: expect.stringContaining('no function b()') }]],
    [{ mode: 'quick' }, [{ subject: 'mode', input: 'quick' }]],
    [{ mode: 'slow' }, [{ subject: 'delay' }]],
    [{ mode: 'slow', delay: 'never' }, [{ subject: 'delay', input: 'never' }]],
    [{ dynamicProperties: { a: '(' } }, [{ subject: 'a', input: '(' }]],
    [{ dynamicProperties: { a: 'x', b: 'y' } }, [{ explanation: 'one pattern is enough' }]],
  ])('of %j', (options, problems) => {
    expect(new TestRunner(Checked(options)).validate()).toMatchObject(problems);
  });

  test('never shows a secret', () => {
    expect(new TestRunner(Checked({ token: Secret('hunter2') })).validate()).toEqual([
      { component: 'Checked', subject: 'token', explanation: '******** is too short' },
    ]);
  });

  test('stops a run', async () => {
    await expect(new TestRunner(Checked()).setProperty('Size', 'x').run()).rejects.toThrow(
      '"Size" = "x": is not a whole number',
    );
  });

  test('of an option begins at the factory', () => {
    expect(() => Checked({ sise: 1 })).toThrow('Checked() has no option "sise". Did you mean "size"?');
  });
});

describe('mistakes that only a compiler would catch', () => {
  test.each([
    [{ properties: { key: { sensitve: true } } }, 'Did you mean "sensitive"?'],
    [{ properties: { key: { validators: [undefined] } } }, 'only functions'],
    [{ relationships: ['success'] }, '"relationships" must be an object'],
    [{ onSchedule() {} }, 'Did you mean "onScheduled"?'],
  ])('a definition with %j is refused', (fields, told) => {
    expect(() => runnerOf(() => {}, fields)).toThrow(told);
  });

  test.each([{ properties: { key: { default: 'a', validators: [async () => true] } } }, { validate: async () => [] }])(
    'an async validator is named as the mistake: %j',
    (fields) => {
      expect(runnerOf(() => {}, fields).validate()).toMatchObject([
        { explanation: expect.stringContaining('cannot be async') },
      ]);
    },
  );

  test('an attribute is text, and a bare number is no count of runs', async () => {
    await using runner = new TestRunner(LogAttribute());
    await expect(runner.run(3 as never)).rejects.toThrow('takes an object of options');
    await runner.enqueue('', { size: 1 as never }).run();
    expect(await runner.flowFiles('success')).toMatchObject([{ attributes: { size: '1' } }]);
  });
});
