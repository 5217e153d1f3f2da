import { verdictOf } from './verdict';

const late = { overdueMs: 0 };
const exact = { atLeast: false, isMet: true, overdueMs: -1000 };
const atLeast = { ...exact, atLeast: true };
const busy = { unrest: 'queued' };
const settling = { unrest: 'moving', isSettling: true };

test.each([
  ['a met goal in a quiet cluster', exact, 'pass'],
  ['the same at the deadline', { ...exact, ...late }, 'pass'],
  ['damage with a met goal', { ...exact, damage: 'lost' }, 'fail: lost'],
  ['damage long after an at-least goal was met', { ...atLeast, metForMs: 9000, damage: 'lost' }, 'fail: lost'],
  ['a flow that has not started', { ...atLeast, notReady: 'no port' }, 'wait'],
  ['a flow that never starts', { ...atLeast, ...late, notReady: 'no port' }, 'fail: no port'],
  ['an exact goal in a busy cluster', { ...exact, ...busy, metForMs: 9000 }, 'wait'],
  ['a cluster that stays busy', { ...exact, ...busy, ...late }, 'fail: the cluster did not go quiet: queued'],
  ['a proof under way at the deadline', { ...exact, ...settling, ...late }, 'wait'],
  ['a proof that never ends', { ...exact, ...settling, overdueMs: 500 }, 'fail: the cluster did not go quiet: moving'],
  ['an unmet goal', { ...exact, isMet: false }, 'wait'],
  ['an unmet goal at the deadline', { ...exact, ...late, isMet: false }, 'fail'],
  ['an unmet at-least goal at the deadline', { ...atLeast, ...busy, ...late, isMet: false }, 'fail'],
  ['a doubtful absence', { ...exact, doubt: 'unread' }, 'wait'],
  ['a doubtful absence at the deadline', { ...exact, ...late, doubt: 'unread' }, 'fail: unread'],
  ['an error that a FlowFile may account for', { ...exact, openError: 'error' }, 'wait'],
  ['the same long after an at-least goal was met', { ...atLeast, metForMs: 9000, openError: 'error' }, 'wait'],
  ['an error that none has by the deadline', { ...atLeast, ...busy, ...late, openError: 'error' }, 'fail: error'],
  ['an exact goal with input unread', { ...exact, unread: 'unread' }, 'wait'],
  ['input still unread at the deadline', { ...exact, ...late, unread: 'unread' }, 'fail: unread'],
  ['input that nothing will read', { ...exact, isFinal: true, unread: 'unread' }, 'fail: unread'],
  ['an at-least goal with input unread', { ...atLeast, unread: 'unread' }, 'pass'],
  ['an unmet exact goal when nothing more can come', { ...exact, isMet: false, isFinal: true }, 'fail'],
  ['an unmet at-least goal, which may be about a service', { ...atLeast, isMet: false, isFinal: true }, 'wait'],
  ['an at-least goal with a penalty to serve', { ...atLeast, ...busy, metForMs: 9000, hasPenalty: true }, 'wait'],
  ['an at-least goal in a quiet cluster', atLeast, 'pass'],
  ['an at-least goal first met at the deadline', { ...atLeast, ...busy, ...late }, 'wait'],
  ['an at-least goal met a moment ago', { ...atLeast, ...busy, metForMs: 499 }, 'wait'],
  ['an at-least goal met a while ago', { ...atLeast, ...busy, metForMs: 501 }, 'pass'],
  ['an at-least goal met just before the deadline', { ...atLeast, ...busy, ...late, metForMs: 1 }, 'pass'],
])('%s', (_, findings, expected) => {
  const verdict = verdictOf(findings);
  expect(verdict.kind === 'fail' && verdict.cause ? `fail: ${verdict.cause}` : verdict.kind).toBe(expected);
});
