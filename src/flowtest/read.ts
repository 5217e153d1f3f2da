import { RECORD } from '../common/options';
import { EXPECT_STEPS } from './expect-steps';
import { INPUT_STEPS } from './input-steps';
import { KEYS, type Settings } from './keys';
import { REQUEST_STEPS } from './request-steps';
import { about, convert, count, fields, list, read, text } from './shapes';
import type { Source } from './source';
import { anyStep, type Step } from './step';
import { SYSTEM_STEPS } from './systems';

// A test file is a stored format. fixtures/stored-flowtests has a sample of each version.
const FORMAT = 1;

/** One test of a file, with the keys from the file's top. */
export interface FlowTest {
  readonly name: string;
  /** Its file and line. */
  readonly place: string;
  readonly settings: Settings;
  readonly steps: readonly Step[];
}

const { name: _hostName, ...TEST_KEYS } = KEYS;

const test = convert(
  fields(
    {
      name: text,
      steps: list(anyStep([...INPUT_STEPS, ...EXPECT_STEPS, ...REQUEST_STEPS, ...SYSTEM_STEPS])),
      ...TEST_KEYS,
    },
    'name',
    'steps',
  ),
  (value, _source, node) => {
    if (value.steps.some(({ expects }) => expects)) return { ...value, node };
    throw new Error(`the test "${value.name}" expects nothing, so it could not fail. Add a step such as "expect"`);
  },
);

const document = fields(
  { format: about('The version of this format. Default 1.', count), ...KEYS, tests: list(test) },
  'tests',
);

/** For editors. The build writes it to dist/flowtest.schema.json. */
export const FLOW_TEST_SCHEMA = {
  $schema: 'http://json-schema.org/draft-07/schema#',
  title: 'A flow test of nifi-testkit',
  ...document.schema,
};

/** Throws for the first mistake, with its file and line. It starts nothing. */
export function readFlowTests(source: Source): FlowTest[] {
  const root = source.parse();
  const format = root.kind === 'map' ? root.entries.get('format')?.value : undefined;
  if (format && read(count, format, source, '"format"') !== FORMAT)
    source.fail(format, `this nifi-testkit reads only format ${FORMAT}. Upgrade it`);
  const { tests, format: _format, ...top } = read(document, root, source, 'a test file');
  if (tests.length === 0) source.fail(root, 'the file has no tests');
  const names = new Set<string>();
  return tests.map(({ name, steps, node, ...own }) => {
    if (names.has(name)) source.fail(node, `another test is called "${name}" too`);
    names.add(name);
    const settings = merged(top, own) as Partial<Settings>;
    if (settings.flow === undefined) source.fail(root, 'a test file needs the key "flow"');
    return { name, place: source.placeOf(node), settings: settings as Settings, steps };
  });
}

/** A test's own keys win. In a map, such as `parameters`, its entries win one by one. */
function merged(top: Readonly<Record<string, unknown>>, own: object): object {
  const entries = Object.entries(own).map(([key, value]: [string, unknown]) => [
    key,
    RECORD.fits(value) ? { ...(top[key] as object), ...(value as object) } : value,
  ]);
  return { ...top, ...(Object.fromEntries(entries) as object) };
}
