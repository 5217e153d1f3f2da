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
  ['an at-least goal in a quiet cluster', atLeast, 'pass'],
  ['an at-least goal first met at the deadline', { ...atLeast, ...busy, ...late }, 'wait'],
  ['an at-least goal met a moment ago', { ...atLeast, ...busy, metForMs: 499 }, 'wait'],
  ['an at-least goal met a while ago', { ...atLeast, ...busy, metForMs: 501 }, 'pass'],
  ['an at-least goal met just before the deadline', { ...atLeast, ...busy, ...late, metForMs: 1 }, 'pass'],
])('%s', (_, findings, expected) => {
  const verdict = verdictOf(findings);
  expect(verdict.kind === 'fail' && verdict.cause ? `fail: ${verdict.cause}` : verdict.kind).toBe(expected);
});
