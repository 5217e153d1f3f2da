import { words } from './random';

export const TEXTS = [
  'Hello, World',
  'report.2024.final.txt',
  '',
  '  padded\t ',
  '\u00a0\u2003wide\u0085',
  'one\r\ntwo\nthree\r\n',
  'line\n',
  '$1 costs $$5 \\$ ${text0}',
  'C:\\temp\\new\\u0041\\101\\',
  '😀a😀 𝐀b',
  'Straße İı ΣΑΣ ǅ ſK é e\u0301',
  'aaa abab AB_c 12',
  'a,b,"c,d",e\\,f,,',
  '"say ""hi"""',
  '<a href="x">&amp;\'é€&euro;&#65;&#x1F600;&apos;&eacute;&nope;</a>',
  'a+b%20c%C3%A9%ED%A0%80~*',
  '100%',
  'aGVsbG8g8J+YgA==',
  '/w',
  'true',
  ' TRUE ',
  'null',
  '${text1:toUpper()} $${text1} #{word}',
  '${text1:nope()}',
  '\u0001\u007f\u009f\u2028/',
];

export const NUMBERS = [
  ' 42 ',
  ...words`0 1 -1 2 3 7 -13 16 +5 007 255 2147483648 4294967298 9007199254740993 9223372036854775807
    -9223372036854775808 9223372036854775808 0x1F -0xff 1.5 -2.5 0.1 100.0 .5 -0.0 1. 1e3 1.5e300 1.0E-5 12345678.9
    4.9e-324 0x1.8p1 NaN Infinity -Infinity 1,000 ff`,
];

export const MILLIS = words`0 -1 951782400000 1420058163264 1451606399999 1609459200000 1710054000000 1711846800000
  1730611800000 1730615400000 1735516800000 1720000000123 4102444800000 253402300800000 -86400000000`;

export const IMPLICIT_DATES = [
  '2014/12/31 15:36:03',
  '2014/02/30 15:36:03.264',
  'Wed Dec 31 15:36:03 UTC 2014',
  'Thu Jul 04 01:02:03 PDT 2024',
  'Mon Dec 31 15:36:03 GMT 2014',
  '2022-12-03T10:15:30Z',
  '2022-12-03T10:15:30.123456789+01:00',
  '2022-12-03T10:15-08:00',
  'Tue, 3 Jun 2008 11:05:30 GMT',
  '3 Jun 2008 11:05 +0530',
  '2022-12-03',
];

export const DOCUMENTS = [
  String.raw`{"a":{"b":[1,2.50,"x",null,true],"c":"é\n\u0001😀"},"10":1e2,"2":12345678901234567890,"b":null,"a b":-0}`,
  '{"b":[{"a":1,"c":"x"},{"a":2.0,"c":"1","b":[1,2]},{"a":"2","c":null},{"c":"Xy","b":[]}],"a":2,"c":{"a":{"a":3}}}',
  '[{"a":[[7]],"b":true},{"a":[1,-2,3],"c":"x"},[4,5],"s",6]',
  ' {"a": [3, 1, 2],\r\n "b": {}, "a": [9, 8]} trailing',
  '[1,2,3,4,5]',
  '"text"',
  '{"a":1,}',
  'null',
];

function named(prefix: string, values: readonly string[]): [string, string][] {
  return values.map((value, index) => [`${prefix}${index}`, value]);
}

/** The attributes of the FlowFile that every expression sees. */
export const ATTRIBUTES: Readonly<Record<string, string>> = Object.fromEntries([
  ...named('text', TEXTS),
  ...named('number', NUMBERS),
  ...named('millis', MILLIS),
  ...named('date', IMPLICIT_DATES),
  ...named('json', DOCUMENTS),
  ['my name', 'text1'],
  ['count', '3'],
]);

export const PARAMETERS: Readonly<Record<string, string>> = { word: 'pa$$ \\w', 'two words': '12', inner: '${text0}' };
