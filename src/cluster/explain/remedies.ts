import { advice } from '../../common/advice';
import type { CheckFailure } from './failure';
import { gist } from './log-digest';

const QUOTED_CHARACTERS = 60;

/** What the test can write if it expects what the check found. */
export function remediesFor({ ends, errors, unreadInputs, unreadAt, failsOnUnread }: CheckFailure): string[] {
  const lost = ends.find(({ fate }) => fate === 'lost');
  const parked = ends.find(({ isDeadEnd }) => isDeadEnd);
  const [error] = errors;
  const lines: string[] = [];
  if (ends.some(({ afterwards }) => afterwards)) {
    lines.push(
      'A FlowFile that failed is lost unless it is written, sent, or received by the test. A log line or a funnel with no way out does not handle it.',
    );
  }
  if (lost?.relationship === '') lines.push(`If this rollback is expected, ${advice('receiveFrom', lost.component)}.`);
  else if (lost) lines.push(`If this loss is expected, ${advice('terminate', lost.component, lost.relationship!)}.`);
  else if (ends.some(({ fate }) => fate === 'expired'))
    lines.push(`If this expiry is expected, ${advice('allowExpiry')}.`);
  else if (parked) {
    lines.push(
      `NiFi never empties a funnel that has no way out. If FlowFiles may stay there, ${advice('letWait', parked.component)}.`,
    );
  }
  if (error) {
    const action = error.component
      ? advice('allowErrorsOf', error.component)
      : advice('allowErrorText', gist(error.message).slice(0, QUOTED_CHARACTERS));
    lines.push(`If this error is expected, ${action}.`);
  }
  if (failsOnUnread && unreadInputs.length > 0)
    lines.push(`If this input may stay unread, ${advice('letWait', unreadAt ?? unreadInputs[0]!)}.`);
  return lines;
}
