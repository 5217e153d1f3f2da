import { Funnel, Processor } from 'nifi-testkit';
import { compileExpression, EXPRESSION_FUNCTIONS, substituteParameters } from '../../src/embedded/expression';
import { isRefusal } from '../../src/embedded/java/errors';
import * as needs from '../support/needs';
import { PATIENT } from '../support/targets';
import { generateExpressions } from './expressions/generate';
import { ATTRIBUTES, PARAMETERS } from './expressions/inputs';
import { NIFI_VERSION, onBoth } from './harness/engines';

const SEED = Number(process.env['TEST_SEED'] ?? 20_250_311);
const BATCH = 250;

const expressions = generateExpressions(SEED, 6000);

/**
 * One failing expression would stop a whole batch, so each is first tried here. That only decides which flow it goes
 * into: every verdict is then checked on both engines.
 */
function expectedOf(expression: string) {
  const parameters = (name: string) => ({ value: PARAMETERS[name] });
  const flowFile = { id: 1, size: 0, entryDate: 0, lineageStartDate: 0 };
  try {
    const prepared = compileExpression(
      substituteParameters(expression, parameters, { expressions: true }) ?? '',
      NIFI_VERSION,
    );
    if (prepared.problem) return 'invalid';
    prepared.evaluate({ attributes: ATTRIBUTES, flowFile, parameters });
    return 'runs';
  } catch (error) {
    return isRefusal(error) ? 'refused' : 'fails';
  }
}

const verdicts = expressions.map(expectedOf);
const those = (...wanted: string[]) => expressions.filter((_, index) => wanted.includes(verdicts[index]!));

/** The expressions as properties `e0`, `e1`… of a few processors between two funnels. */
function flowOf(all: readonly string[]) {
  const [entry, exit] = [Funnel().named('in'), Funnel().named('out')];
  const properties = all.map((expression, index) => [`e${index}`, expression]);
  return Array.from({ length: Math.ceil(all.length / BATCH) }, (_, batch) =>
    entry
      .to(Processor('UpdateAttribute', Object.fromEntries(properties.slice(batch * BATCH, (batch + 1) * BATCH))))
      .to(exit)
      .withParameters(PARAMETERS),
  );
}

/** Only the attributes that an expression can reach, because a thousand copies of all are slow to send. */
function attributesFor(expression: string) {
  if (/Matching|my name|evaluateELString|\$\{\$/.test(expression)) return ATTRIBUTES;
  return Object.fromEntries(Object.entries(ATTRIBUTES).filter(([name]) => expression.includes(name)));
}

describe('the generated expressions', () => {
  test('are many, of every outcome, and rarely refused', () => {
    expect(those('runs', 'fails', 'invalid').length).toBeGreaterThanOrEqual(5000);
    expect(those('runs').length).toBeGreaterThan(4000);
    expect(Math.min(those('fails').length, those('invalid').length)).toBeGreaterThan(200);
    expect(those('refused').length).toBeLessThan(expressions.length / 100);
  });

  test('give a result with every function', () => {
    const running = those('runs').join('\n');
    // Only a processor that keeps state can run getStateValue; it has a test of its own below.
    const unused = EXPRESSION_FUNCTIONS.filter(({ name }) => !new RegExp(`[{:]${name}\\(`).test(running));
    expect(unused.map(({ name }) => name)).toEqual(['getStateValue']);
  });
});

needs.suite('embedded agrees with NiFi on expressions:', [needs.nifi], () => {
  test('which are invalid', async () => {
    // Those that run prove valid in the next test.
    const all = those('fails', 'invalid');
    const { embedded, nifi } = await onBoth(async (cluster) => {
      const subjects = new Set((await cluster.validateFlow(flowOf(all))).map(({ subject }) => subject));
      return all.filter((_, index) => subjects.has(`e${index}`));
    });
    expect(embedded).toEqual(nifi);
    expect(nifi).toEqual(those('invalid'));
  });

  test('what they give', async () => {
    const all = those('runs');
    const { embedded, nifi } = await onBoth(async (cluster) => {
      const flow = flowOf(all);
      // NiFi's JSONPath functions log an error for a path that does not fit, and still give a result.
      const deployment = await cluster.deployFlow(flow, { allowErrors: [{ message: /./ }] });
      await deployment.send('in', { content: 'content', attributes: ATTRIBUTES });
      const flowFiles = await deployment.receive('out', { count: flow.length, ...PATIENT });
      const results = Object.assign({}, ...flowFiles.map(({ attributes }) => attributes));
      return all.map((expression, index) => ({ expression, result: results[`e${index}`] }));
    });
    const differences = nifi
      .map(({ expression, result }, index) => ({ expression, nifi: result, embedded: embedded[index]!.result }))
      .filter((each) => each.nifi === undefined || each.nifi !== each.embedded);
    expect(differences).toEqual([]);
  });

  test('which fail', async () => {
    const all = [...those('fails'), ...those('runs').slice(0, 50)];
    const { embedded, nifi } = await onBoth(async (cluster) => {
      // PutFile routes any failure of this property to "failure", where other processors roll back.
      const permissions = '${expression:evaluateELString():substring(0, 0)}';
      const put = Processor('PutFile', { Directory: '/tmp/output', Permissions: permissions });
      const deployment = await cluster.deployFlow(put.named('evaluate').configure({ penaltyDuration: '1 millis' }), {
        allowErrors: [{ message: /./ }],
      });
      await deployment.send(
        'evaluate',
        all.map((expression) => ({ attributes: { ...attributesFor(expression), expression } })),
      );
      const failed = await deployment.receive('evaluate', { relationship: 'failure', ...PATIENT });
      return failed.map(({ attributes }) => attributes['expression']!).sort();
    });
    expect(embedded).toEqual(nifi);
    // Unlike a property, evaluateELString hides parameters and keeps control characters, which can change an outcome.
    const readsAlike = (expression: string) => !['#{', '\u0001'].some((part) => expression.includes(part));
    expect(nifi.filter(readsAlike)).toEqual(those('fails').filter(readsAlike).sort());
  });

  test("what they read from Java's system properties", async () => {
    const names = ['line.separator', 'file.separator', 'path.separator', 'file.encoding', 'os.name'];
    const { embedded, nifi } = await onBoth(async (cluster) => {
      const all = names.map((name) => `\${${name}}`).join('|');
      const deployment = await cluster.deployFlow(Processor('UpdateAttribute', { all }).named('read'));
      await deployment.send('read', {});
      return (await deployment.receive('read', { count: 1, ...PATIENT }))[0]!.attributes['all'];
    });
    expect(embedded).toBe(nifi);
  });

  test('what they read from state', async () => {
    const { embedded, nifi } = await onBoth(async (cluster) => {
      const counter = Processor('UpdateAttribute', {
        'Store State': 'Store state locally',
        'Stateful Variables Initial Value': '0',
        total: "${getStateValue('total'):plus(${step})}",
        absent: "${getStateValue('unknown'):isNull()}",
      });
      const deployment = await cluster.deployFlow(counter.named('count'));
      await deployment.send('count', [{ attributes: { step: '2' } }, { attributes: { step: '2' } }]);
      const flowFiles = await deployment.receive('count', { count: 2, ...PATIENT });
      return flowFiles.map(({ attributes }) => `${attributes['total']} ${attributes['absent']}`).sort();
    });
    expect({ embedded, nifi }).toEqual({ embedded: ['2 true', '4 true'], nifi: ['2 true', '4 true'] });
  });
});
