import { tmpdir } from 'node:os';
import { Processor } from '../../catalog/public';
import { compileExpression } from '../../embedded/expression';
import { nativeHost } from '../../embedded/native-host';
import { EmbeddedEngine } from './engine';

// CI has only NiFi 2.3.0, so these tests hold what the conformance suite shows against later releases.

function outcomeOf(expression: string, version: string) {
  try {
    return compileExpression(expression, version).evaluate({ parameters: (name) => ({ value: `<${name}>` }) });
  } catch (error) {
    return error.code === 'UNSUPPORTED' ? 'refused' : 'fails';
  }
}

const parsed = (text: string, args: string) => `\${literal('${text}'):toDate(${args}):format('yyyy-MM-dd HH:mm:ss')}`;

test.each([
  [parsed('2026-02', "'yyyy-MM'"), '2.3.0', 'fails', '2.4.0', '2026-02-01 00:00:00'],
  [parsed('2026 10:30', "'yyyy HH:mm'"), '2.3.0', '1970-01-01 10:30:00', '2.4.0', '2026-01-01 00:00:00'],
  [parsed('2026 10:30', "'yyyy HH:mm'"), '2.4.0', '2026-01-01 00:00:00', '2.5.0', '2026-01-01 10:30:00'],
  [
    parsed('15.01.2026', "'dd.MM.yyyy', 'America/Chicago'"),
    '2.4.0',
    '2026-01-15 00:00:00',
    '2.5.0',
    '2026-01-15 06:00:00',
  ],
  [parsed('2026-01-15 03:20', "'yyyy-MM-dd hh:mm'"), '2.4.0', '2026-01-15 00:00:00', '2.5.0', '2026-01-15 00:20:00'],
  ['${#{Batch Size}:toUpper()}', '2.5.0', 'fails', '2.6.0', '<BATCH SIZE>'],
  ["${a:replaceByPattern('a:b')}", '2.3.0', 'fails', '2.4.0', 'refused'],
  ["${now():plusDuration('1 day')}", '2.8.0', 'fails', '2.9.0', 'refused'],
  ['${unique}', '2.8.0', '', '2.9.0', 'fails'],
])('%s on %s: %j, and on %s: %j', (expression, before, earlier, since, later) => {
  expect([outcomeOf(expression, before), outcomeOf(expression, since)]).toEqual([earlier, later]);
});

test.each([
  ['${line.separator}', '\n'],
  ['${user.dir}', 'refused'],
  ['${java.version}', 'refused'],
  ['${user.id}', ''],
])('the system property %s gives %j', (expression, expected) => {
  expect(outcomeOf(expression, '2.3.0')).toBe(expected);
});

test.each([
  ['an unknown log level', Processor('LogMessage', { 'log-level': 'fatal' })],
  [
    'an attribute from a parameter with no value',
    Processor('UpdateAttribute', { a: '#{p}' }).withParameters({ p: 'unset' }),
  ],
])('%s is invalid from 2.7.0 on', async (_, flow) => {
  // Only an export can have a parameter with no value.
  const graph = JSON.parse(JSON.stringify(flow.toGraph()).replace('"unset"', 'null'));
  const loadOn = (nifiVersion) =>
    new EmbeddedEngine(nativeHost(tmpdir()), { engine: 'embedded' }).load({
      graph,
      name: 'test',
      attachments: [],
      nifiVersion,
    });
  await loadOn('2.6.0');
  await expect(loadOn('2.7.0')).rejects.toMatchObject({ code: 'INVALID_FLOW' });
});
