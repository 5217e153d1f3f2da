import { FailureLedger } from './failure-ledger';
import { isFailure, needsHandling } from './failures';
import { LogAttribute, Processor } from './public';

const node = (type, routes?) => ({ kind: 'processor', type: `org.example.${type}`, properties: {}, routes });

test.each([
  ['InvokeHTTP', ['Failure', 'Retry', 'No Retry', 'no retry']],
  ['FetchFile', ['not.found', 'permission.denied', 'comms.failure']],
  ['Custom', ['not_found', 'Not-Found', 'file not found', 'representation.not.found', 'error_responses', 'timed out']],
  ['PutDynamoDB', ['unprocessed', 'throttled', 'rate limited']],
  ['ListenSyslog', ['invalid']],
  ['RetryFlowFile', ['retries_exceeded']],
])('a failure of %s must be handled: %j', (type, names) => {
  expect(names.filter((name) => !needsHandling(node(type), name))).toEqual([]);
});

test.each([
  ['RetryFlowFile', 'retry'],
  ['FetchDistributedMapCache', 'not-found'],
  ['ControlRate', 'rate exceeded'],
])('%s loses data on "%s" only if nothing is connected', (type, name) => {
  expect([isFailure(node(type), name), needsHandling(node(type), name)]).toEqual([true, false]);
});

test.each([
  ['ValidateRecord', 'invalid'],
  ['DeleteFile', 'not found'],
  ['ExtractText', 'unmatched'],
  ['DetectDuplicate', 'duplicate'],
  ['RouteOnAttribute', 'failed orders'],
])('%s does not fail on "%s"', (type, name) => {
  expect(isFailure(node(type, ['failed orders']), name)).toBe(false);
});

describe('the ledger', () => {
  const graph = Processor('SplitJson').route({ failure: LogAttribute() }).toGraph();
  const [split, log] = ['SplitJson', 'LogAttribute'].map(
    (name) => graph.components.find((each) => each.name === name).id,
  );
  const uuid = (digit) => `${digit}`.repeat(36);

  test('tells errors apart by what became of their FlowFiles', () => {
    const ledger = new FailureLedger(graph);
    for (const digit of [1, 2, 3, 3]) ledger.erred(`Record[uuid=${uuid(digit)},size=1] is bad`, split, [1]);
    ledger.erred('no reason', split, [1]);
    ledger.erred('no reason', log, [2]);
    ledger.left({ componentId: split, relationship: 'failure' }, 0, uuid(1), 'a', [1]);
    ledger.left({ componentId: split, relationship: 'original' }, 0, uuid(2), 'b', [1]);
    expect(ledger.status().errors).toMatchObject([
      { componentId: split, flowFile: 'failed', count: 2, flowFileUuid: uuid(1) },
      { componentId: split, flowFile: 'passed', count: 1, flowFileUuid: uuid(2) },
      { componentId: split, flowFile: 'pending', count: 2, flowFileUuid: uuid(3) },
      { componentId: log, flowFile: 'none', count: 1, message: 'no reason' },
    ]);
  });

  test.each([
    ['the same run', [1], [1], 'failed'],
    ['another run', [1], [2], 'none'],
    ['one of the runs that were under way', [1, 2], [2], 'failed'],
    ['a run, after an error between runs', [], [2], 'none'],
    ['no run, like the error', [], [], 'failed'],
  ])('an error that names no FlowFile, and a failure in %s', (_, ofError, ofFailure, flowFile) => {
    const ledger = new FailureLedger(graph);
    ledger.erred('no reason', split, ofError);
    ledger.left({ componentId: split, relationship: 'failure' }, 0, uuid(1), 'a', ofFailure);
    expect(ledger.status().errors).toMatchObject([{ flowFile }]);
  });

  test('counts any number of like failures in one entry', () => {
    const ledger = new FailureLedger(graph);
    for (let at = 0; at < 20_000; at++) {
      ledger.left({ componentId: split, relationship: 'failure' }, at, `${at}`, `file${at}`, [at]);
      if (at > 0) ledger.left({ componentId: log, relationship: 'success' }, at - 1, `${at}`, `file${at}`, []);
    }
    expect(ledger.status().failures).toMatchObject([
      { count: 1, isMoving: true, filenames: ['file0'] },
      { count: 19_999, isMoving: false, trail: [{ position: 19_999 }, { position: 19_998 }] },
    ]);
  });
});
