import fc from 'fast-check';
import type { Case, Properties, Suite } from '../harness/case';
import { AWKWARD, UTF_16 } from '../harness/samples';

const TEXTS = fc.sample(
  fc
    .array(fc.constantFrom('\n', '\n', '\r\n', '\r', '#', '#é', 'a', 'long text'), {
      minLength: 1,
      maxLength: 10,
      size: 'max',
    })
    .map((parts) => parts.join('')),
  { seed: 8, numRuns: 25 },
);

const [COUNT, SIZE, HEADER, MARKER, TRIMS] = [
  'Line Split Count',
  'Maximum Fragment Size',
  'Header Line Count',
  'Header Line Marker Characters',
  'Remove Trailing Newlines',
] as const;

function bothWays(title: string, properties: Properties): Record<string, Case> {
  const inputs = ['', 'h\n', '#h', '#h\r\n#i\r\n1\r\n2\r\n\r\n\r\n3\r\n\r\n', 'h\n1\n2\n3\n', ...TEXTS];
  return {
    [title]: { properties, inputs },
    [`${title}, keeping newlines`]: { properties: { ...properties, [TRIMS]: false }, inputs },
  };
}

export const SplitText: Suite = {
  type: 'SplitText',
  cases: {
    'awkward content': { properties: { [COUNT]: 1 }, inputs: [...AWKWARD, UTF_16] },
    'awkward content with a header': { properties: { [COUNT]: 2, [HEADER]: 1 }, inputs: AWKWARD },
    ...bothWays('by lines', { [COUNT]: 2 }),
    ...bothWays('by size', { [COUNT]: 0, [SIZE]: '6 B' }),
    ...bothWays('with header lines', { [COUNT]: 1, [HEADER]: 2, [MARKER]: '#' }),
    ...bothWays('with a marked header', { [COUNT]: 1, [MARKER]: '#' }),
    ...bothWays('by lines and size, with a header', { [COUNT]: 3, [SIZE]: '8 B', [HEADER]: 1 }),
    'by size, with a marker beyond ASCII': {
      properties: { [COUNT]: 0, [SIZE]: '12 B', [MARKER]: '#é' },
      inputs: TEXTS,
    },
  },
  invalid: {
    'no count': {},
    'no limit at all': { [COUNT]: 0 },
    'a negative header': { [COUNT]: 1, [HEADER]: -1 },
    'an empty marker': { [COUNT]: 1, [MARKER]: '' },
    'an expression': { [COUNT]: '${n}' },
  },
};
