import type { Case, Properties, Suite } from '../harness/case';
import { BINARY, LATIN_1 } from '../harness/samples';

const ORDER = String.raw`{"id": 7, "big": 12345678901234567890, "price": 1.50, "tiny": 1e-7, "huge": 1E21, "none": null,
  "text": "$1 \\ ${'${filename}'} \"é\" 😀 \ud83d\ude00 \u0001\n/", "ok": true, "empty": {}, "2": "two", "1": "one",
  "items": [{"n": 1, "tags": ["a", null]}, {"n": 2.0, "tags": []}, null, "s😀", -0.0, [1, [2]]]}`;

const utf16 = (text: string) => Buffer.from(text, 'utf16le');

const DOCUMENTS = [
  ORDER,
  `\ufeff${ORDER.replaceAll('\n', '\r\n')}`,
  '',
  ' ',
  'null',
  '12',
  '"s"',
  'true',
  '[]',
  '[1, "a"]',
  '{}',
  '{"id": 1} trailing',
  '{"id": 1, "id": 2}',

  '{"id": 1',
  "{'id': 1}",
  '{"id": 01}',
  '{"id": NaN}',
  '{"items": [1,]}',
  'plain text',
  '{"items": 3, "id": "\\ud800"}',
  BINARY,
  Buffer.concat([Buffer.from('{"id": "'), LATIN_1.subarray(0, 6), Buffer.from('"}')]),
  utf16('{"id": "é", "items": [1]}'),
];

const onAll = (properties: Properties): Case => ({ properties, inputs: DOCUMENTS });
const TO_ATTRIBUTES = { Destination: 'flowfile-attribute' };
const SCALARS = Object.fromEntries(
  ['id', 'big', 'price', 'tiny', 'huge', 'none', 'text', 'ok', 'absent'].map((name) => [name, `$.${name}`]),
);
const NULL_WORD = { 'Null Value Representation': "the string 'null'" };

export const EvaluateJsonPath: Suite = {
  type: 'EvaluateJsonPath',
  cases: {
    'the root into content': onAll({ x: '$' }),
    'a scalar into content': onAll({ x: '$.id' }),
    'text into content': onAll({ x: 'text', 'Return Type': 'scalar' }),
    'null into content': { properties: { x: '$.none' }, inputs: [ORDER] },
    'scalars into attributes': onAll({ ...TO_ATTRIBUTES, ...SCALARS }),
    'skipping what is absent': onAll({ ...TO_ATTRIBUTES, ...SCALARS, ...NULL_WORD, 'Path Not Found Behavior': 'skip' }),
    'warning of what is absent': {
      properties: { ...TO_ATTRIBUTES, x: '$.a.b', 'Path Not Found Behavior': 'warn' },
      inputs: [ORDER],
    },
    'an array is no scalar': onAll({ ...TO_ATTRIBUTES, id: '$.id', items: '$.items' }),
    'JSON into attributes': {
      properties: {
        ...TO_ATTRIBUTES,
        'Return Type': 'json',
        all: '$',
        deep: '$..n',
        some: '$.items[?(@.n > 1)]',
        slice: '$.items[-2:]',
        count: '$.items.length()',
        no: '$.items[9]',
      },
      inputs: [ORDER, '{}'],
    },
    'no path': { properties: TO_ATTRIBUTES, inputs: [ORDER, 'x'] },
    'a limit on strings': {
      properties: { x: '$.a', 'Max String Length': '5 B' },
      inputs: ['{"a": "12345"}', '{"a": "123456"}', '{"a": 1, "long key": 1234567}'],
    },
  },
  invalid: {
    'no path for content': {},
    'two paths for content': { a: '$.a', b: '$.b' },
    'a broken path': { a: '$.a[?(@.b' },
    'a path that ends in a dot': { a: '$.a.' },
    'a blank path': { a: ' ' },
    'a limit without a unit': { a: '$', 'Max String Length': '5' },
  },
};

export const SplitJson: Suite = {
  type: 'SplitJson',
  cases: {
    'an array in an object': onAll({ 'JsonPath Expression': '$.items' }),
    'the root': onAll({ 'JsonPath Expression': '$' }),
    'every member': onAll({ 'JsonPath Expression': '$.*', ...NULL_WORD }),
    'a limit on strings': {
      properties: { 'JsonPath Expression': '$', 'Max String Length': '2 B' },
      inputs: ['["ab"]', '["abc"]'],
    },
  },
  invalid: {
    'no path': {},
    'a broken path': { 'JsonPath Expression': '$[' },
    'an empty path': { 'JsonPath Expression': '' },
  },
};

const ATTRIBUTES = [
  {},
  { a: '1', b: '', 'mime.type': 'text/plain', priority: '3', 'absolute.path': '/a/' },
  { a: '$1 \\ ${b} "é" 😀 \u0001\r\n\u007f/', 'é😀': 'key', '10': 'ten', '9': 'nine' },
  { a: ' {"z": [1, 2.50, 1e400, {"y": null, "x": {}}, [], "😀"], "1": 12345678901234567890} ', b: '[]', c: '"text"' },
  { a: '{broken}' },
  { a: '[1] [2]', b: '{"a": 1' },
].map((attributes) => ({ content: 'old', attributes }));

const fromAll = (properties: Properties): Case => ({ properties, inputs: ATTRIBUTES });
const TO_CONTENT = { Destination: 'flowfile-content' };
const LIST = { 'Attributes List': 'b, a ,absent,,filename,a,é😀,c,10,9, ' };

export const AttributesToJSON: Suite = {
  type: 'AttributesToJSON',
  cases: {
    defaults: fromAll({}),
    'into content, without core attributes': fromAll({ ...TO_CONTENT, 'Include Core Attributes': false }),
    'a list': fromAll(LIST),
    'a short list with a core attribute': fromAll({ 'Attributes List': 'path,b,a', 'Include Core Attributes': false }),
    'a list with nulls, into content': fromAll({ ...LIST, ...TO_CONTENT, 'Null Value': true }),
    'a pattern': fromAll({ 'attributes-to-json-regex': '${literal("[a-c]")}|path' }),
    'a list and a pattern': fromAll({ 'Attributes List': 'b,z', 'attributes-to-json-regex': '[a-c]' }),
    nested: fromAll({ ...LIST, 'JSON Handling Strategy': 'NESTED' }),
    'nested and pretty': fromAll({ ...LIST, ...TO_CONTENT, 'JSON Handling Strategy': 'NESTED', 'Pretty Print': true }),
    'nothing, pretty': fromAll({ ...TO_CONTENT, 'attributes-to-json-regex': 'none', 'Pretty Print': true }),
  },
  invalid: { 'an empty list': { 'Attributes List': '' }, 'a broken pattern': { 'attributes-to-json-regex': '(' } },
};
