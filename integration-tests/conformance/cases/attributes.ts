import { logsUntil, type Case, type Properties, type Stage, type Suite } from '../harness/case';
import { AWKWARD, LATIN_1 } from '../harness/samples';

const inputs = [{ a: '1', b: '$1 \\ é😀 ${a}', 'x.y': '' }, { a: '20', ab: 'line\r\nbreak' }, {}].map((attributes) => ({
  content: 'text',
  attributes: attributes as Record<string, string>,
}));
const on = (properties: Properties, more: Case = {}): Case => ({ properties, inputs, ...more });

const rule = (name: string, conditions: string[], actions: Record<string, string>) =>
  [
    `<rules><id>${name}</id><name>${name}</name>`,
    ...conditions.map((each, id) => `<conditions><expression>${each}</expression><id>${id}</id></conditions>`),
    ...Object.entries(actions).map(
      ([key, value]) => `<actions><attribute>${key}</attribute><id>${key}</id><value>${value}</value></actions>`,
    ),
    '</rules>',
  ].join('');
const rules = (policy: string) =>
  `<criteria><flowFilePolicy>${policy}</flowFilePolicy>${[
    rule('any', ['${a:notNull()}'], { size: 'some &amp; ${a}', first: '' }),
    rule('large', ['${a:notNull()}', ' ${a:gt(10)} '], { size: 'large' }),
  ].join('')}</criteria>`;

export const UpdateAttribute: Suite = {
  type: 'UpdateAttribute',
  cases: {
    'nothing to do': { inputs: AWKWARD },
    'values from the old attributes': on({ a: '${b}', b: '${a}', empty: '', constructor: '${valueOf}x', uuid: 'mine' }),
    deleting: on({ 'Delete Attributes Expression': 'a.*|uuid|path', a: 'set', another: 'new' }),
    'deleting by an expression': on({ 'Delete Attributes Expression': "${a:equals('1'):ifElse('b', 'ab')}" }),
    state: on({
      'Store State': 'Store state locally',
      'Stateful Variables Initial Value': '0',
      'canonical-value-lookup-cache-size': 0,
      sum: "${getStateValue('sum'):plus(${a:replaceNull(0)})}",
      before: "${getStateValue('sum')}",
    }),
    'rules on copies': on({ size: 'none' }, { annotationData: rules('USE_CLONE') }),
    'rules on the original': on({ size: 'none' }, { annotationData: rules('USE_ORIGINAL') }),
  },
  throwing: {
    'a division by zero': { properties: { a: '${fileSize:divide(0)}' }, inputs: ['a'] },
    'a bad pattern from an expression': {
      properties: { 'Delete Attributes Expression': "${literal('(')}" },
      inputs: ['a'],
    },
  },
  invalid: {
    'an unknown function': { a: '${a:nothing()}' },
    'a bad pattern': { 'Delete Attributes Expression': '(' },
    'a pattern that is a number': { 'Delete Attributes Expression': '${a:length()}' },
    'state without a first value': { 'Store State': 'Store state locally' },
    'a negative cache': { 'canonical-value-lookup-cache-size': -1 },
  },
};

const ROUTES = { present: '${a:notNull()}', large: '${a:gt(10)}' };

export const RouteOnAttribute: Suite = {
  type: 'RouteOnAttribute',
  cases: {
    'no routes': on({}),
    'by name': on(ROUTES),
    'a route named unmatched': on({ unmatched: ROUTES.large }),
    'if all match': on({ ...ROUTES, 'Routing Strategy': "Route to 'match' if all match" }),
    'if all of none match': on({ 'Routing Strategy': "Route to 'match' if all match" }),
    'if any matches': on({ ...ROUTES, 'Routing Strategy': "Route to 'match' if any matches" }),
  },
  invalid: {
    'plain text': { a: 'true' },
    'an expression of text': { a: '${a}' },
    'text around it': { a: ' ${a:isNull()}' },
  },
};

const [TEXT, CHARSET] = ['generate-ff-custom-text', 'character-set'];
const size = (content: Buffer) => content.length;

export const GenerateFlowFile: Suite = {
  type: 'GenerateFlowFile',
  cases: Object.fromEntries(
    Object.entries<Case>({
      defaults: {},
      'custom text': {
        properties: { [TEXT]: "é😀 ${literal('a'):toUpper()} $1", 'Batch Size': 2, 'File Size': '1 KB' },
      },
      'another character set': { properties: { [TEXT]: 'é😀', [CHARSET]: 'UTF-16' } },
      attributes: {
        properties: { 'mime-type': 'text/plain', 'mime.type': 'other', filename: '${literal(1)}', empty: '' },
      },
      'random text': {
        properties: { 'File Size': '1.5 KB' },
        view: (content) => [size(content), content.every((byte) => byte < 128)],
      },
      'unique bytes': {
        properties: { 'File Size': '300 KB', 'Data Format': 'Binary', 'Unique FlowFiles': true },
        view: size,
      },
    }).map(([title, each]) => [title, { ...each, period: '1 day' }]),
  ),
  invalid: {
    'custom text that is unique': { [TEXT]: 'a', 'Unique FlowFiles': true },
    'custom text that is binary': { [TEXT]: 'a', 'Data Format': 'Binary' },
    'empty custom text': { [TEXT]: '' },
    'an empty batch': { 'Batch Size': 0 },
    'a size without a unit': { 'File Size': '1' },
  },
};

/** The messages, less their first line, which names the FlowFile in the engine's own way, and their dates. */
async function messages({ deployment, name }: Stage) {
  const own = (logs: Awaited<ReturnType<typeof logsUntil>>) => logs.filter(({ component }) => component === name);
  const lines = own(await logsUntil(deployment, (logs) => own(logs).length > 0));
  return lines.map(({ level, message }) => [
    level,
    ...message
      .replace(/\w{3} \w{3} \d\d [\d:]{8} \w+ \d{4}/g, '<date>')
      .split('\n')
      .slice(1),
  ]);
}
const logging = (properties: Properties, content: string | Buffer = 'é😀'): Case => ({
  properties,
  inputs: [{ content, attributes: inputs[0]!.attributes }],
  steps: [messages],
});

export const LogAttribute: Suite = {
  type: 'LogAttribute',
  cases: {
    defaults: logging({}),
    'a payload and a prefix': logging({ 'Log Payload': true, 'Log prefix': 'odd${a}1', 'Log Level': 'warn' }),
    'another character set': logging(
      { 'Log Payload': true, [CHARSET]: 'ISO-8859-1', 'Log prefix': 'long '.repeat(9) },
      LATIN_1,
    ),
    'one line': logging({ 'Output Format': 'Single Line', 'Log Level': 'error' }),
    lists: logging({
      'Attributes to Log': 'a , b,missing',
      'Attributes to Ignore': 'b',
      'Log FlowFile Properties': false,
    }),
    patterns: logging({ 'attributes-to-log-regex': '.{1,3}', 'attributes-to-ignore-regex': 'a' }),
    debug: { properties: { 'Log Level': 'debug' }, inputs: AWKWARD },
    trace: on({ 'Log Level': 'trace' }),
  },
  invalid: { 'a level in capitals': { 'Log Level': 'INFO' }, 'a bad pattern': { 'attributes-to-log-regex': '[' } },
};
