import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { stringify } from 'lossless-json';
import { recordsMismatch } from '../validators/records';
import { withRecords } from './read';

/** Each file is what one of NiFi 2.3.0's record writers gave for `ORDERS`. */
const sample = (name) => readFileSync(join(__dirname, '../../fixtures/records', name));
const read = (content, options?) => withRecords({}, 'it', () => Buffer.from(content)).records(options);
const differences = (wanted, content, options = {}) =>
  recordsMismatch(wanted, [{ name: 'it', content: Buffer.from(content) }], options)
    ?.received.split('\n  ')
    .slice(1);

const ORDERS = [
  {
    id: 9007199254740993n,
    zip: '01234',
    note: 'a, "b"\nC:\\in <é>',
    paid: true,
    weight: 12.3,
    total: '12345678901234567890.0123456789',
    day: '2026-03-28',
    time: '23:00:01',
    at: '2026-03-28T23:00:01.250Z',
    größe: 1,
    tags: ['x', 'y'],
    buyer: { name: 'Ada' },
  },
  {
    id: 2,
    zip: '98765',
    note: null,
    paid: false,
    weight: 0.5,
    total: -12.5,
    day: '1969-12-31',
    time: '00:00:00',
    at: null,
    größe: 2,
    tags: ['z'],
    buyer: { name: 'Bo' },
  },
];

describe("NiFi's writers", () => {
  test.each(['array.json', 'lines.jsonl', 'none.avro', 'deflate.avro', 'snappy.avro', 'bzip2.avro'])(
    '%s',
    async (name) => {
      expect(await read(sample(name))).toEqual(ORDERS);
      expect(differences(ORDERS, sample(name))).toBeUndefined();
    },
  );

  test.each(['default.csv', 'excel.csv', 'tabs.csv', 'plain.xml', 'pretty.xml'])('%s', async (name) => {
    const { tags: _tags, buyer: _buyer, ...flat } = ORDERS[0];
    expect(await read(sample(name))).toMatchObject([flat, { id: 2, zip: '98765', note: '' }]);
    expect(
      differences(ORDERS, sample(name), { ignore: name.endsWith('csv') ? ['tags', 'buyer'] : [] }),
    ).toBeUndefined();
  });

  test.each(['none.avro', 'snappy.avro'])('%s is refused wherever it is cut inside a block', async (name) => {
    const whole = sample(name);
    for (const lost of [1, 16, 17, 40]) await expect(read(whole.subarray(0, -lost))).rejects.toThrow('ends too early');
  });
});

test.each([
  ['\ufeffid;total\r\n1;12.5\r\n\r\n', [{ id: 1, total: 12.5 }]],
  ['a,b\n12.50,1e3\n', [{ a: '12.50', b: '1e3' }]],
  ['path,n\n"C:\\",1\n', [{ path: 'C:\\', n: 1 }]],
  ['id\n', []],
  ['', []],
  ['\ufeff{"a":1}\r\n{"a":0.1}\r\n', [{ a: 1 }, { a: 0.1 }]],
  ['{\n "a": 1\n}', [{ a: 1 }]],
  ['<order id="1"><total unit="EUR">5</total></order>', [{ id: 1, total: { unit: 'EUR', '#text': 5 } }]],
  ['<orders/>', []],
])('reads %j', async (content, rows) => expect(await read(content)).toEqual(rows));

test('takes the format from options', async () => {
  expect(await read('1|2\n', { columns: ['a', 'b'], infer: false })).toEqual([{ a: '1', b: '2' }]);
  expect(await read('[a],b\n1,2', { format: 'csv' })).toEqual([{ '[a]': 1, b: 2 }]);
});

test.each([
  ['a,b\n1\n', /as CSV.*line 2/],
  ['a,a\n1,2\n', /two columns are called "a"/],
  ['{"a":1}\n{"a":\n', /as JSON: in line 2/],
  ['[1]', /item 1 has no fields/],
  ['<a><b></a>', /as XML/],
  ['<!DOCTYPE a [<!ENTITY e "x">]><a>&e;</a>', /undefined entity/],
  [Buffer.from([2, 0xff, 0]), /neither UTF-8 text nor Avro/],
])('refuses %j', (content, message) => expect(read(content)).rejects.toThrow(message));

test('JSON keeps every integer, and any bytes give records or a message', async () => {
  const rows = fc.array(fc.record({ n: fc.bigInt(), text: fc.string() }));
  const keeps = fc.asyncProperty(rows, async (all) => {
    expect((await read(stringify(all))).map(({ n, text }) => ({ n: BigInt(n as number), text }))).toEqual(all);
  });
  await fc.assert(keeps, { seed: 1 });
  const avro = sample('none.avro');
  const survives = fc.asyncProperty(fc.nat(avro.length - 1), fc.nat(255), async (at, byte) => {
    const result = await read(Buffer.from(avro).fill(byte, at, at + 1)).catch(({ code }) => code);
    expect(Array.isArray(result) || result === 'BAD_ARGUMENT').toBe(true);
  });
  await fc.assert(survives, { seed: 1, numRuns: 200 });
});

describe('comparing', () => {
  test('names the row and the field', () => {
    expect(
      differences([{ id: 1 }, { id: 2, buyer: { zip: '1' } }], '[{"id":1,"x":null},{"id":2,"buyer":{"zip":1}}]'),
    ).toEqual(['row 1, x: expected no such field, received null', 'row 2, buyer.zip: expected "1", received 1']);
  });

  test('shows a missing row as one difference, and says when only the order differs', () => {
    expect(differences([{ a: 1 }, { a: 2 }, { a: 3 }], 'a\n2\n3')).toEqual(['row 1 is missing: { a: 1 }']);
    expect(differences([{ a: 1 }, { a: 2 }], 'a\n2\n1')![0]).toMatch('another order');
    expect(differences([{ a: 1 }], 'a\n1\n1', { order: 'any' })).toEqual(['row 2 is not expected: { a: "1" }']);
  });

  test.each([
    [{ a: 9007199254740992n }, '{"a":9007199254740993}'],
    [{ a: 0.1 }, '{"a":0.10000000000000000001}'],
    [{ a: 1234 }, 'a\n01234'],
    [{ a: '12.5' }, '{"a":12.5}'],
    [{ a: '12.5' }, 'a\n12.50'],
    [{ a: null }, '{"a":""}'],
    [{ a: /.*/ }, '{"a":null}'],
    [{ a: /.*/ }, '{}'],
    [{ a: {} }, '{"a":[]}'],
    [{ a: new Date(0) }, 'a,b\n,'],
  ])('%p is not %j', (row, content) => expect(differences([row], content, { ignore: ['b'] })).toHaveLength(1));

  test('stops comparing once many rows are known to differ', () => {
    const wanted = Array.from({ length: 1000 }, () => ({ a: /x/ }));
    expect(differences(wanted, `a\n${'1\n'.repeat(1000)}`)!.at(-1)).toBe('the rest were not compared');
  });

  test('a pattern gives way to one that fits only its row', () => {
    expect(differences([{ a: /./ }, { a: /x/ }], 'a\nx\ny', { order: 'any' })).toBeUndefined();
  });

  test('takes 12.5 for 12.50, a date for its text, and ignores a nested field', () => {
    expect(differences([{ a: 12.5, at: new Date(0) }], 'a,at\n12.50,1970-01-01T00:00:00Z')).toBeUndefined();
    expect(differences([{ l: [{ a: 1 }] }], '{"l":[{"a":1,"at":5}]}', { ignore: ['l.at'] })).toBeUndefined();
  });
});
