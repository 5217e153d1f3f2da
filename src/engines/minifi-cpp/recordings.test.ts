import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { ACCEPTED, BROKEN, CONFIGS, HOSTNAME, MISLEADING, type Recording } from '../../../fixtures/minifi-cpp/configs';
import { minifiCppManifest } from '../../catalog/manifests';
import { messageOf } from '../../common/errors';
import { describeProblem } from '../../flow/problems';
import { parseFlow } from '../../formats/load';
import type { LogRecord } from '../log-records';
import { agentLog, isOfInterest, startProblems } from './log';
import { toMinifiCppConfig } from './public';
import { translateFlow } from './translate/flow';
import { Vocabulary } from './translate/vocabulary';

const RECORDINGS: Record<string, Recording> = JSON.parse(
  readFileSync(resolve(__dirname, '../../../fixtures/minifi-cpp/recordings.json'), 'utf8'),
);
const vocabulary = new Vocabulary(minifiCppManifest());

function recordsOf(lines: readonly string[]) {
  const records: LogRecord[] = [];
  const log = agentLog(HOSTNAME);
  log.onRecord((record) => records.push(record));
  for (const line of lines) log.hear(line);
  return records;
}

/** Why `deployFlow` would refuse the configuration: by itself, or else by what the agent logged. Empty if it deploys. */
function refusalOf(name: string) {
  try {
    translateFlow(parseFlow(CONFIGS[name]).toGraph(), vocabulary, '/tmp');
  } catch (error) {
    return messageOf(error);
  }
  return startProblems(recordsOf(RECORDINGS[name].log)).map(describeProblem).join('\n');
}

test('the recordings are of the present configurations; npm run record renews them', () => {
  expect(Object.entries(RECORDINGS).map(([name, { sha256 }]) => [name, sha256])).toEqual(
    Object.entries(CONFIGS).map(([name, config]) => [name, createHash('sha256').update(config).digest('hex')]),
  );
});

describe.each(Object.keys(ACCEPTED))('a configuration with %s', (name) => {
  test('ran on the agent, and deploys', () => {
    expect(RECORDINGS[name]).toMatchObject({ exited: false, wroteOutput: true });
    expect(refusalOf(name)).toBe('');
  });

  test('left no error in the log', () => {
    expect(
      recordsOf(RECORDINGS[name].log).filter((record) => isOfInterest(record) && record.level === 'error'),
    ).toEqual([]);
  });

  test('is written back with its properties and connections', () => {
    const meaningOf = (config: string) => {
      const { components, connections } = parseFlow(config).toGraph();
      return [components.map(({ id: _, groupId: __, ...rest }) => rest), connections.map((each) => each.relationships)];
    };
    expect(meaningOf(toMinifiCppConfig(parseFlow(CONFIGS[name])))).toEqual(meaningOf(CONFIGS[name]));
  });
});

test.each(Object.entries(BROKEN))('a configuration with %s failed on the agent, and is refused', (name, [, cause]) => {
  const { exited, wroteOutput } = RECORDINGS[name];
  expect(exited || !wroteOutput).toBe(true);
  expect(refusalOf(name)).toContain(cause);
});

test.each(Object.entries(MISLEADING))(
  'a configuration with %s is refused, although the agent ran it',
  (name, [, cause]) => {
    expect(RECORDINGS[name]).toMatchObject({ exited: false, wroteOutput: true });
    expect(refusalOf(name)).toContain(cause);
  },
);

test.each(Object.entries(RECORDINGS).filter(([, { log }]) => !log.some((line) => line.endsWith('MiNiFi started'))))(
  'the log of an agent that could not load a configuration with %s gives one cause',
  (_, { log }) => expect(startProblems(recordsOf(log))).toHaveLength(1),
);

test("lines of another agent's log, inside a message, stay part of that message", () => {
  const [own, ...failure] = [RECORDINGS['a plain flow'].log.at(-1)!, ...RECORDINGS['an id that is no UUID'].log];
  const records = recordsOf([own, ...failure.map((line) => line.replace(HOSTNAME, 'other'))]);
  expect(records).toHaveLength(1);
  expect(startProblems(records)).toEqual([]);
});
