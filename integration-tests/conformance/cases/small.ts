import { logged, type Suite } from '../harness/case';
import { isSince } from '../harness/engines';
import { AWKWARD } from '../harness/samples';

const withAttributes = (...all: Record<string, string>[]) => all.map((attributes) => ({ content: 'x', attributes }));

const ALGORITHMS =
  'MD5 SHA-1 SHA-224 SHA-384 SHA-512 SHA-512/224 SHA-512/256 SHA3-224 SHA3-256 SHA3-384 SHA3-512 BLAKE2-512'.split(' ');

export const CryptographicHashContent: Suite = {
  type: 'CryptographicHashContent',
  cases: {
    defaults: { inputs: AWKWARD },
    'failing when empty': { properties: { fail_when_empty: true }, inputs: ['', 'a'] },
    ...Object.fromEntries(
      ALGORITHMS.map((name) => [name, { properties: { hash_algorithm: name }, inputs: ['', 'é'] }]),
    ),
  },
  invalid: { 'an algorithm in lower case': { hash_algorithm: 'md5' } },
};

export const DuplicateFlowFile: Suite = {
  type: 'DuplicateFlowFile',
  cases: {
    defaults: { inputs: ['a'] },
    'one copy': { properties: { 'Number of Copies': 1 }, inputs: AWKWARD },
    'a number from an attribute': {
      properties: { 'Number of Copies': '${n}' },
      inputs: withAttributes({ n: '2' }, { n: ' 1 ' }, { n: '0' }, { n: '-1', 'copy.index': '7' }),
    },
  },
  throwing: { 'a missing number': { properties: { 'Number of Copies': '${n}' }, inputs: ['a'] } },
  invalid: { 'a negative number': { 'Number of Copies': -1 }, 'a word': { 'Number of Copies': 'two' } },
};

export const LogMessage: Suite = {
  type: 'LogMessage',
  cases: {
    defaults: { inputs: AWKWARD, steps: [logged(AWKWARD.length)] },
    'a prefix, a message and a level from attributes': {
      properties: { 'log-level': '${level}', 'log-prefix': '${prefix}', 'log-message': '$1 \\ {} ${text}' },
      inputs: withAttributes(
        { level: 'debug' },
        { level: 'trace' },
        { level: 'WARN', prefix: 'é: ', text: '${filename} 😀' },
        { level: 'error', prefix: ' ', text: 'two\nlines' },
        { level: 'Info' },
      ),
      steps: [logged(3)],
    },
    'a prefix alone': { properties: { 'log-prefix': 'at ' }, inputs: ['a'], steps: [logged(1)] },
  },
  throwing: {
    'an unknown level': {
      properties: { 'log-level': isSince('2.7.0') ? '${literal("fatal")}' : 'fatal' },
      inputs: ['a'],
    },
  },
  invalid: {
    'an empty message': { 'log-message': '' },
    ...(isSince('2.7.0') && { 'an unknown level': { 'log-level': 'fatal' } }),
  },
};

const COUNTS = withAttributes(
  {},
  ...['2', '3', ' 1 ', '+1', '-5', '', 'many', '1.0', '2147483647', '2147483648'].map((n) => ({
    'flowfile.retries': n,
  })),
  { 'flowfile.retries': '3', 'flowfile.retries.uuid': 'another' },
  { 'flowfile.retries': '1', 'flowfile.retries.uuid': ' ' },
);

export const RetryFlowFile: Suite = {
  type: 'RetryFlowFile',
  cases: {
    defaults: { inputs: COUNTS },
    'failing on a word': {
      properties: { 'Fail on Non-numerical Overwrite': true, 'reuse-mode': 'warn' },
      inputs: COUNTS,
    },
    'attributes for those that give up': {
      properties: {
        'reuse-mode': 'reset',
        'penalize-retries': false,
        why: '$1 \\ ${"flowfile.retries"}',
        blank: '${no}',
      },
      inputs: COUNTS,
    },
    'its own attribute and maximum': {
      properties: { 'retry-attribute': '${literal("n")}', 'maximum-retries': '${max}' },
      inputs: withAttributes({ n: '1', max: '1' }, { n: '1', max: ' 2' }, { max: '0' }, { max: 'x' }, {}),
    },
  },
  invalid: {
    'no retries': { 'maximum-retries': 0 },
    'an empty attribute name': { 'retry-attribute': '' },
    'an empty dynamic property': { why: '' },
  },
};
