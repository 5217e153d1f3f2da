import fc from 'fast-check';
import { parseCron } from './cron';

const START = Date.parse('2028-01-30T12:00:00Z');

function runsOf(expression: string) {
  const next = parseCron(expression, 'UTC');
  let at = START;
  return Array.from({ length: 3 }, () => new Date((at = next(at))).toISOString().slice(5, 16)).join(' ');
}

test.each([
  ['0 5/20 * * * ?', '01-30T12:05 01-30T12:25 01-30T12:45'],
  ['0 0 0 L * ?', '01-31T00:00 02-29T00:00 03-31T00:00'],
  ['0 0 9 L-2 * ?', '02-27T09:00 03-29T09:00 04-28T09:00'],
  ['0 0 9 LW feb-apr ?', '02-29T09:00 03-31T09:00 04-28T09:00'],
  ['0 0 9 1W * ?', '02-01T09:00 03-01T09:00 04-03T09:00'],
  ['0 0 9 ? * 5L', '02-25T09:00 03-31T09:00 04-28T09:00'],
  ['0 0 9 ? * MON#1', '02-07T09:00 03-06T09:00 04-03T09:00'],
  ['0 0 9 ? * */2', '01-31T09:00 02-02T09:00 02-04T09:00'],
  ['0 0 9 ? * SUN-MON', '01-31T09:00 02-06T09:00 02-07T09:00'],
  ['@Midnight', '01-31T00:00 02-01T00:00 02-02T00:00'],
])('%s runs at %s', (expression, expected) => {
  expect(runsOf(expression)).toBe(expected);
});

test('a day that does not exist never comes', () => {
  expect(parseCron('0 0 0 30 2 ?', 'UTC')(START)).toBe(Infinity);
});

test.each([
  ['0 0 * * *', 'needs six fields'],
  ['0 60 * * * ?', '"60", which is not valid as the minute'],
  ['0 0 5-1 * * ?', '"5-1", which is not valid as the hour'],
  ['*/0 * * * * ?', '"*/0", which is not valid as the second'],
  ['0 0 0 ? * MONDAY', '"MONDAY", which is not valid as the day of the week'],
])('%s is not valid', (expression, message) => {
  expect(() => parseCron(expression, 'UTC')).toThrow(message);
});

test('any text gives a later whole second, or an error of ours', () => {
  const part = fc.constantFrom(...'* * * * ? 0 1 7 12 31 L W LW MON - / , #'.split(' '));
  const field = fc.oneof(
    fc.constant('*'),
    fc.array(part, { minLength: 1, maxLength: 3 }).map((parts) => parts.join('')),
  );
  const outcomeOf = (fields: string[]) => {
    try {
      const next = parseCron(fields.join(' '), 'Asia/Kolkata')(START + 1);
      return next > START && (next === Infinity || next % 1000 === 0);
    } catch (error) {
      return error.code === 'BAD_ARGUMENT';
    }
  };
  fc.assert(fc.property(fc.array(field, { minLength: 6, maxLength: 6 }), outcomeOf), { seed: 3, numRuns: 2000 });
});
