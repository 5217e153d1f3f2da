import { defined, RECORD } from '../../common/options';
import type { CanvasLabel, Drawing, Look, Point } from '../../flow/drawing';
import type { IdMaker } from '../../flow/edit/ids';
import type { Field } from './field';
import { writtenIds, type Scope } from './scope';

/** A part of the graph, and where the file has it. */
export type Placed = readonly [id: string, field: Field];

/** Gives nothing for a file that was never on a canvas. */
export function readDrawing(parts: readonly Placed[], scopes: readonly Scope[], ids: IdMaker): Drawing | undefined {
  const labels = scopes.flatMap(({ id: groupId, contents }) =>
    (leniently(() => contents.get('labels').list()) ?? [])
      .filter(({ value }) => RECORD.fits(value))
      .map((field) => ({ field, groupId, id: ids.claim(leniently(() => writtenIds(field)) ?? [], 'label') })),
  );
  const all = [...parts, ...labels.map(({ id, field }): Placed => [id, field])];
  const renamed = all.flatMap(([id, field]) => {
    const written = leniently(() => writtenIds(field)[0]) ?? id;
    return written === id ? [] : [[id, written] as const];
  });
  const looks = parts.map(([id, field]) => [id, lookOf(field)] as const);
  if (renamed.length + labels.length === 0 && looks.every(([, look]) => !look.position && !look.comments))
    return undefined;
  return {
    looks: Object.fromEntries(looks),
    labels: labels.map(({ field, ...place }): CanvasLabel => ({
      ...place,
      position: { x: 0, y: 0 },
      ...lookOf(field),
      label: leniently(() => field.at('label').text()) ?? '',
      width: numberIn(field, 'width') ?? 150,
      height: numberIn(field, 'height') ?? 150,
    })),
    fileIds: Object.fromEntries(renamed),
  };
}

function lookOf(field: Field): Look {
  const style = leniently(() => field.get('style').entries()) ?? [];
  const bends = (leniently(() => field.at('bends').list()) ?? []).flatMap((bend) => pointOf(bend) ?? []);
  return defined({
    position: leniently(() => pointOf(field.at('position'))),
    comments: leniently(() => field.get('comments').text()) || undefined,
    style: style.length > 0 ? Object.fromEntries(style.map(([name, { value }]) => [name, String(value)])) : undefined,
    bends: bends.length > 0 ? bends : undefined,
    labelIndex: numberIn(field, 'labelIndex'),
    zIndex: numberIn(field, 'zIndex'),
  });
}

function pointOf(field: Field): Point | undefined {
  const [x, y] = [numberIn(field, 'x'), numberIn(field, 'y')];
  return x === undefined || y === undefined ? undefined : { x, y };
}

function numberIn(field: Field, key: string): number | undefined {
  const value = Number(leniently(() => field.at(key).word()));
  return Number.isFinite(value) ? value : undefined;
}

/** A mistake in the drawing is no reason to refuse a flow. */
function leniently<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}
