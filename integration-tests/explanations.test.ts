import {
  EvaluateJsonPath,
  GetFile,
  InvokeHTTP,
  outputValidator,
  PutFile,
  ReplaceText,
  RouteOnAttribute,
  Secret,
  SingleFileOutputValidator,
  UpdateAttribute,
} from 'nifi-testkit';
import { BRIEF, failureOf, onEach, PATIENT } from './support/targets';

const read = GetFile('/tmp/input');
const write = PutFile('/tmp/output');
const post = (url) => read.to(InvokeHTTP(url, { method: 'POST' })).to(write);
const AT_REST = outputValidator('anything', () => true);
const TABLE = Array.from({ length: 400 }, (_, row) => `${row},Arizona\n`).join('');
const BYTES = Buffer.from([0, 1, 2, 3, 0xff]);

/** Each expects its input back, unless it says otherwise. `told` must all be in the first ten lines. */
const MISTAKES = [
  {
    mistake: 'a wrong output directory',
    flow: read.to(PutFile('/tmp/ouput')),
    told: ['1 FlowFile written by PutFile: /tmp/ouput/a.csv (outside /tmp/output'],
  },
  {
    mistake: 'a wrong input directory',
    flow: GetFile('/tmp/resources').to(write),
    isUnread: true,
    told: ['Not read: /tmp/input/a.csv. GetFile reads /tmp/resources'],
  },
  {
    mistake: 'a file filter that misses',
    flow: GetFile('/tmp/input', { fileFilter: '.*json' }).to(write),
    isUnread: true,
    told: ['Not read: /tmp/input/a.csv', 'File Filter: .*json'],
  },
  {
    mistake: 'a wrong host name',
    flow: post('http://ordres/new'),
    prepare: (cluster) => cluster.stub('orders', 80, () => 'test'),
    told: ['Unknown hosts: ordres', 'Did you mean "orders"?', 'lost on "Failure" of InvokeHTTP'],
  },
  {
    mistake: 'a wrong port',
    flow: post('http://orders:81/new'),
    prepare: (cluster) => cluster.stub('orders', 80, () => 'test'),
    told: [/ECONNREFUSED|Connection refused|Couldn't connect/],
  },
  {
    mistake: 'a wrong path in a URL',
    flow: post('http://orders/old'),
    prepare: (cluster) => cluster.stub('orders', 80, () => new Response('', { status: 404 })),
    told: ['lost on "No Retry" of InvokeHTTP: a.csv (invokehttp.status.code = 404)'],
  },
  {
    mistake: 'an untrusted certificate',
    flow: post('https://orders/new'),
    prepare: async (cluster) => cluster.stub('orders', 443, () => 'test', { tls: await cluster.certificate('orders') }),
    told: [/unable to verify the first certificate|unable to find valid certification path|SSL peer certificate/],
  },
  {
    mistake: 'a bad expression',
    flow: read.to(UpdateAttribute({ name: '${filename:toUper()}' })).to(write),
    told: ['UpdateAttribute: "name" = "${filename:toUper()}"', /no function toUper|Unexpected token 'toUper'/],
  },
  {
    mistake: 'a name conflict',
    flow: read.to(UpdateAttribute({ filename: 'same' })).to(write),
    prepare: (cluster) => cluster.putTestData('test'),
    told: ['1 FlowFile lost on "failure" of PutFile: same', /same name already exists|same exists/],
  },
  {
    mistake: 'input that is not JSON',
    flow: read.to(EvaluateJsonPath({ id: '$.id' })).to(write),
    told: ['lost on "failure" of EvaluateJsonPath: a.csv', /valid JSON/],
  },
  {
    mistake: 'a route that never matches',
    flow: read.to(RouteOnAttribute({ csv: "${filename:endsWith('.cvs')}" }).route({ csv: write })),
    told: ['1 FlowFile ended on "unmatched" of RouteOnAttribute: a.csv'],
  },
  {
    mistake: 'a replacement in too many places',
    flow: read.to(ReplaceText({ searchValue: '300,Arizona', replacementValue: '300,Florida' })).to(write),
    input: TABLE,
    told: ['Differs: a.csv at line 301, offset 3494', '- 300,Arizona\\n\n  + 300,Florida\\n'],
  },
  {
    mistake: 'Windows line ends',
    flow: read.to(write),
    input: 'test\r\n',
    expected: 'test\n',
    told: ['- test\\n\n  + test\\r\\n'],
  },
  {
    mistake: 'one wrong byte',
    flow: read.to(write),
    input: BYTES,
    expected: Buffer.from([0, 1, 9, 3]),
    told: ['Differs: a.csv at offset 2; expected 4 bytes, received 5', '- 09 03\n  + 02 03 ff'],
  },
];

onEach(
  (target) => {
    test.each(MISTAKES)(
      'the first ten lines name $mistake',
      async ({ flow, prepare, input = 'test', expected = input, isUnread, told }) => {
        await using cluster = target.cluster(new SingleFileOutputValidator(expected));
        await cluster.putTestData(input, { name: 'a.csv' });
        await prepare?.(cluster);
        const run = async () => {
          await cluster.deployFlow(flow);
          if (!isUnread) await cluster.checkOutput(AT_REST, PATIENT);
          await cluster.assertOutput(isUnread ? BRIEF : { timeoutMs: 0 });
        };
        const head = (await failureOf(run())).split('\n').slice(0, 10).join('\n');
        for (const words of told) expect(head).toMatch(words);
        expect(head).not.toContain('StandardFlowFileRecord');
      },
    );

    test('the config has no secret, however its format spells it', async () => {
      const values = {
        key: `first hunter2\nsecond: 'hunter2' ${'long hunter2 '.repeat(20)}`,
        quoted: `"hunter2": it's "so"`,
      };
      const secrets = { key: Secret(values.key), quoted: Secret(values.quoted) };
      await using cluster = target.cluster();
      const flow = await cluster.deployFlow(read.to(UpdateAttribute(values)).to(write).withParameters(secrets));
      expect(await flow.config()).toContain('********');
      expect(await flow.config()).not.toContain('hunter2');
    });
  },
  ['local', 'nifi', 'minifi-cpp'],
);

onEach(
  (target) => {
    test('a FlowFile that is stuck is shown with the error that repeats, folded', async () => {
      await using cluster = target.cluster(new SingleFileOutputValidator('test'));
      await cluster.putTestData('test');
      const parse = EvaluateJsonPath({ id: '$.id' });
      const flow = await cluster.deployFlow(read.to(parse).route({ failure: parse }).to(write));
      await cluster.eventually(async () => (await flow.logs()).length > 2, PATIENT);
      const explanation = await failureOf(cluster.assertOutput({ timeoutMs: 0 }));
      expect(explanation).toMatch(
        /^ {2}1 FlowFile (queued before|held by|penalized before) EvaluateJsonPath\n {4}ERROR .* \(\d+ times\)$/m,
      );
      expect(explanation.match(/valid JSON/g)).toHaveLength(1);
    });
  },
  ['local'],
);
