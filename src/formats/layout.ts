import { groupBy } from '../common/collections';
import type { Position } from './flow-definition';

// A processor is 352 by 128 on NiFi's canvas and a group 384 by 176. A connection's label needs room between them.
const COLUMN_WIDTH = 560;
const ROW_HEIGHT = 280;

export interface Arrow {
  readonly from: string;
  readonly to: string;
}

/**
 * Places the boxes of one canvas from top to bottom, each below what feeds it, with unrelated chains side by side.
 * They go to the right of the boxes at `taken`.
 */
export function layOut(
  boxes: readonly string[],
  arrows: readonly Arrow[],
  taken: readonly Position[] = [],
): Map<string, Position> {
  const forward = arrows.filter(({ from, to }) => from !== to);
  const outgoing = groupBy(forward, ({ from }) => from);
  const fed = new Set(forward.map(({ to }) => to));
  const positions = new Map<string, Position>();
  const rightmost = taken.reduce<Position | undefined>(
    (most, each) => (most && most.x >= each.x ? most : each),
    undefined,
  );
  const [left, top] = rightmost ? [rightmost.x + COLUMN_WIDTH, rightmost.y] : [0, 0];
  let firstColumn = 0;

  // The second pass picks up rings, in which every box is fed.
  for (const start of [...boxes.filter((box) => !fed.has(box)), ...boxes]) {
    if (positions.has(start)) continue;
    const rowWidths: number[] = [];
    const queue: { box: string; row: number }[] = [];
    const place = (box: string, row: number): void => {
      const column = rowWidths[row] ?? 0;
      rowWidths[row] = column + 1;
      positions.set(box, { x: left + (firstColumn + column) * COLUMN_WIDTH, y: top + row * ROW_HEIGHT });
      queue.push({ box, row });
    };
    place(start, 0);
    for (const { box, row } of queue) {
      for (const { to } of outgoing.get(box) ?? []) if (!positions.has(to)) place(to, row + 1);
    }
    firstColumn += rowWidths.reduce((widest, width) => Math.max(widest, width));
  }
  return positions;
}

/** Without bends, a loop is invisible and the second connection between two boxes hides the first. */
export function bendsFor(from: Position, to: Position, earlierBetweenThem: number): Position[] {
  if (from === to) {
    const x = from.x + 460 + earlierBetweenThem * 40;
    return [
      { x, y: from.y + 40 },
      { x, y: from.y + 90 },
    ];
  }
  if (earlierBetweenThem === 0) return [];
  return [{ x: (from.x + to.x) / 2 + 176 + earlierBetweenThem * 250, y: (from.y + to.y) / 2 + 64 }];
}
