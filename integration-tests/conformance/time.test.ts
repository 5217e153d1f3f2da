import { GetFile, Processor, type Flow, type FlowFileInput, type TestCluster } from 'nifi-testkit';
import * as needs from '../support/needs';
import { PATIENT } from '../support/targets';
import { onBoth } from './harness/engines';

const START = '2026-01-15T12:00:00Z';
const LOCAL_TIME = "${now():format('yyyy-MM-dd HH:mm Z')}";

/** The end of each flow. Whole minutes leave room for the real time that passes beside the skipped time. */
function stamp() {
  const minutes = (since: string) => `\${now():toNumber():minus(${since}):divide(60000)}`;
  const properties = {
    waited: minutes('${lineageStartDate}'),
    elapsed: minutes(String(Date.parse(START))),
    at: LOCAL_TIME,
  };
  return Processor('UpdateAttribute', properties).named('stamp');
}

async function stamped(deployment, name: string, options = {}): Promise<string[]> {
  const flowFiles = await deployment.receive('stamp', { ...options, ...PATIENT });
  return flowFiles.map(({ attributes }) => attributes[name]);
}

/** How many minutes each input takes through a flow that starts at `first`, while the check skips time. */
function minutesThrough(flow: () => Flow, inputs: FlowFileInput[], options = {}) {
  return async (cluster: TestCluster) => {
    const deployment = await cluster.deployFlow(flow());
    await deployment.send('first', inputs);
    return stamped(deployment, 'waited', options);
  };
}

const first = (type: string, properties = {}, settings = {}) =>
  Processor(type, properties).named('first').configure(settings);

function retrying(backoff: string) {
  const retry = { relationships: ['unmatched'], count: 3, backoff, maxBackoffPeriod: '5 min' };
  const settings = { retry, penaltyDuration: '2 min', yieldDuration: '1 min' };
  return minutesThrough(() => first('RouteOnAttribute', {}, settings).route({ unmatched: stamp() }), [{}]);
}

/** Whether a file has been read at each of two moments: before the wait that the source has, and after it. */
function readAround(source: () => Flow, { isPutLate = false } = {}) {
  return async (cluster: TestCluster) => {
    if (!isPutLate) await cluster.putTestData('a\n');
    const deployment = await cluster.deployFlow(source().to(stamp().configure({ disabled: true })));
    await cluster.clock.advance('1 min');
    if (isPutLate) await cluster.putTestData('a\n');
    const counts = [];
    for (const step of ['7 min', '5 min']) {
      await cluster.clock.advance(step);
      counts.push((await deployment.queued('stamp')).length);
    }
    return counts;
  };
}

const WAITS: [string, (cluster: TestCluster) => Promise<unknown>, unknown][] = [
  [
    'the period of a source',
    async (cluster) => {
      const deployment = await cluster.deployFlow(
        Processor('GenerateFlowFile').schedule({ period: '1 hour' }).to(stamp()),
      );
      await cluster.clock.advance('150 min');
      const [start, ...rest] = (await stamped(deployment, 'elapsed')).map(Number);
      return rest.map((minutes) => Math.round((minutes - start) / 60));
    },
    [1, 2],
  ],
  [
    'the period of a processor with input',
    async (cluster) => {
      const flow = () => first('UpdateAttribute').schedule({ period: '10 min' }).to(stamp());
      // NiFi's first turn races with its own scheduling, and is sometimes lost. Only the gaps are certain.
      const [start, ...rest] = (await minutesThrough(flow, [{}, {}, {}])(cluster)).map(Number);
      return rest.map((minutes) => Math.round((minutes - start) / 10));
    },
    [1, 2],
  ],
  [
    'a penalty',
    minutesThrough(() => first('RetryFlowFile', {}, { penaltyDuration: '10 min' }).route({ retry: stamp() }), [{}]),
    ['10'],
  ],
  ['a back-off by penalty, up to its maximum', retrying('PENALIZE_FLOWFILE'), ['11']],
  ['a back-off by yield', retrying('YIELD_PROCESSOR'), ['7']],
  [
    'a bin age',
    minutesThrough(
      () =>
        first('MergeContent', { 'Minimum Number of Entries': 9, 'Max Bin Age': '5 min' }).route({ merged: stamp() }),
      [{}, {}],
    ),
    ['5'],
  ],
  [
    'a rollback, which later FlowFiles pass',
    async (cluster) => {
      const replacing = {
        'Replacement Strategy': 'Always Replace',
        'Evaluation Mode': 'Entire text',
        'Replacement Value': "${day:toDate('yyyy-MM-dd')}",
      };
      const deployment = await cluster.deployFlow(
        first('ReplaceText', replacing, { penaltyDuration: '1 hour' }).to(stamp()),
        { allowErrors: ['first'] },
      );
      for (const day of ['soon', '2026-02-28']) await deployment.send('first', { attributes: { day } });
      const passed = await stamped(deployment, 'day', { atLeast: 1 });
      return [passed, (await deployment.queued('first')).map(({ attributes }) => attributes['day'])];
    },
    [['2026-02-28'], ['soon']],
  ],
  [
    'an expiration',
    async (cluster) => {
      const stopped = stamp().configure({ disabled: true });
      const deployment = await cluster.deployFlow(
        first('UpdateAttribute').to(stopped, { flowFileExpiration: '10 min' }),
        { terminate: { first: 'success' } },
      );
      await deployment.send('first', {});
      const counts = [];
      for (const step of ['8 min', '5 min']) {
        await cluster.clock.advance(step);
        counts.push((await deployment.queued('stamp')).length);
      }
      return counts;
    },
    [1, 0],
  ],
  [
    "GetFile's minimum file age",
    readAround(() => GetFile('/tmp/input', { minimumFileAge: '10 min', pollingInterval: '0 sec' })),
    [0, 1],
  ],
  [
    "GetFile's polling interval",
    readAround(() => GetFile('/tmp/input', { pollingInterval: '10 min' }), { isPutLate: true }),
    [0, 1],
  ],
  [
    'the yield of an idle source',
    readAround(() => GetFile('/tmp/input', { pollingInterval: '0 sec' }).configure({ yieldDuration: '10 min' }), {
      isPutLate: true,
    }),
    [0, 1],
  ],
  [
    "ListFile's minimum file age",
    readAround(() => Processor('ListFile', { 'Input Directory': '/tmp/input', 'Minimum File Age': '10 min' })),
    [0, 1],
  ],
  [
    "TailFile's lookup frequency",
    readAround(
      () =>
        Processor('TailFile', {
          'tail-mode': 'Multiple files',
          'tail-base-directory': '/tmp/input',
          'File to Tail': '.*',
          'tailfile-lookup-frequency': '10 min',
        }),
      { isPutLate: true },
    ),
    [0, 1],
  ],
];

/** Where the clock starts, how far it goes, and the cron schedules that run meanwhile. */
const CALENDARS: [string, { now: string; timeZone: string }, string, string[]][] = [
  [
    'month ends',
    { now: '2028-01-30T12:00:00Z', timeZone: 'Asia/Kolkata' },
    '93 days',
    [
      '0 0 0 L * ?',
      '0 0 12 31 * ?',
      '0 0 6 29 2 ?',
      '0 0 9 LW * ?',
      '0 0 9 ? * 5L',
      '0 0 9 L-2 * ?',
      '0 0 9 1W * ?',
      '0 0 9 ? * MON#1',
      '@monthly',
    ],
  ],
  [
    'the start of summer time',
    { now: '2026-03-27T11:10:00Z', timeZone: 'Europe/Berlin' },
    '3 days',
    ['0 30 2 * * ?', '0 0 6 * * ?', '0 0 0-4 29 3 ?'],
  ],
  [
    'the end of summer time',
    { now: '2026-10-30T16:10:00Z', timeZone: 'America/New_York' },
    '3 days',
    ['0 30 1 * * ?', '0 0 6 * * ?', '0 0 0-4 1 11 ?'],
  ],
];

/** Wall-clock times that summer time skips or repeats, and the last day of a month, read in the cluster's zone. */
const DATES = [
  '2026-03-29 02:30',
  '2026-10-25 02:30',
  '2026-03-08 02:30',
  '2026-11-01 01:30',
  '2028-02-29 23:59',
  '2026-02-31 00:00',
];
const DATE_EXPRESSIONS = Object.fromEntries(
  DATES.map((text) => [
    text,
    `\${literal('${text}'):toDate('yyyy-MM-dd HH:mm'):toNumber():plus(86400000):format('yyyy-MM-dd HH:mm Z')}`,
  ]),
);

needs.suite('embedded agrees with NiFi on', [needs.nifi], () => {
  test.each(WAITS)('%s', async (_, run, expected) => {
    expect(await onBoth(run, { now: START })).toEqual({ nifi: expected, embedded: expected });
  });

  test.each(CALENDARS)('cron schedules and dates across %s', async (_, options, duration, schedules) => {
    const { embedded, nifi } = await onBoth(async (cluster) => {
      const end = stamp();
      const sources = schedules.map((cron) =>
        Processor('GenerateFlowFile', { run: `${cron} at ${LOCAL_TIME}`, ...DATE_EXPRESSIONS })
          .schedule({ cron })
          .to(end),
      );
      await cluster.putTestData('a', { modifiedAt: new Date(Date.parse(options.now) - 60_000) });
      const deployment = await cluster.deployFlow([
        ...sources,
        GetFile('/tmp/input').schedule({ period: '1000 days' }).to(end),
      ]);
      await cluster.clock.advance(duration);
      const all = (await deployment.receive('stamp', PATIENT)).map(({ attributes }) => attributes);
      return {
        runs: all.flatMap(({ run }) => run ?? []).sort(),
        dates: DATES.map((text) => all.at(-1)![text]),
        fileTimes: all.flatMap((attributes) => attributes['file.lastModifiedTime'] ?? []),
      };
    }, options);
    expect(embedded).toEqual(nifi);
    expect(schedules.filter((cron) => !nifi.runs.some((run) => run.startsWith(cron)))).toEqual([]);
    expect([...nifi.dates, ...nifi.fileTimes].filter(Boolean)).toHaveLength(DATES.length + 1);
  });
});
