import type { Arrow, Box, Canvas } from './canvas';
import { layOutGraph, type Layout, type Point, type Size } from './layout';
import { markup, type Markup } from './markup';

const MAX_BOXES = 1000;
const LINE_HEIGHT = 15;
const PADDING = 8;
/** No font is at hand to measure with, so these are generous widths of one character. */
const NAME_CHARACTER = 7;
const NOTE_CHARACTER = 5.8;
const NOTE_LENGTH = 32;
/** Breaks a name between words, also those in camel case. */
const NAME_LINE = /.{1,24}(?=\s|$|(?<=[a-z_.-])[A-Z])|.{1,24}/gu;

export interface Drawing extends Size {
  readonly body: Markup;
}

/** Why a canvas cannot be drawn, if so. Laying out a larger one takes too long, or overflows the stack. */
export function obstacleTo({ title, boxes }: Canvas): string | undefined {
  if (boxes.length <= MAX_BOXES) return undefined;
  return `The group "${title}" has ${boxes.length} components, and at most ${MAX_BOXES} can be drawn. Divide it into process groups.`;
}

export function svgOf({ width, height, body }: Drawing): Markup {
  return markup`<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" viewBox="0 0 ${width} ${height}">${body}</svg>`;
}

/** `layouts` keeps the work for a flow that is drawn again. `idOf` names the boxes that a link leads to. */
export function drawCanvas(
  { boxes, arrows }: Canvas,
  layouts = new Map<string, Layout>(),
  idOf?: (box: Box) => string | undefined,
): Drawing {
  const sizes = boxes.map(({ name, notes }) => ({
    width:
      2 * PADDING +
      Math.max(
        50,
        widthOf(wrapped(name), NAME_CHARACTER),
        widthOf(
          notes.map(({ text }) => cut(text)),
          NOTE_CHARACTER,
        ),
      ),
    height: 2 * PADDING + LINE_HEIGHT * (wrapped(name).length + notes.length),
  }));
  const links = arrows.map(({ from, to, labels }) => ({
    from,
    to,
    width: widthOf(labels.map(cut), NOTE_CHARACTER),
    height: LINE_HEIGHT * labels.length,
  }));
  const key = JSON.stringify([sizes, links]);
  const layout = layouts.get(key) ?? layOutGraph(sizes, links);
  layouts.set(key, layout);
  const parts = [
    arrows.map((arrow, index) => drawArrow(arrow, layout.links[index]!)),
    boxes.map((box, index) => drawBox(box, layout.boxes[index]!, sizes[index]!, idOf?.(box))),
  ];
  return { width: layout.width, height: layout.height, body: markup`${parts}` };
}

function drawBox({ name, shape, tone, notes }: Box, centre: Point, { width, height }: Size, id?: string): Markup {
  const lines = [
    ...wrapped(name).map((text) => ({ text, kind: 'name' })),
    ...notes.map((note) => ({ text: cut(note.text), kind: note.tone })),
  ];
  const tip = [name, ...notes.map(({ text }) => text)].join('\n');
  const frame = markup`<rect x="${-width / 2}" y="${-height / 2}" width="${width}" height="${height}" rx="${shape === 'port' ? 16 : 4}"/>`;
  return markup`<g class="box ${shape} ${tone}"${id !== undefined && markup` id="${id}"`} transform="translate(${at(centre)})"><title>${tip}</title>${frame}${drawLines(lines)}</g>`;
}

function drawArrow({ labels, use }: Arrow, { points, ...centre }: Layout['links'][number]): Markup {
  const [first, before, last] = [points[0]!, points.at(-2)!, points.at(-1)!];
  const bends = points
    .slice(1, -1)
    .map(
      (point, index) => `L${at(towards(point, points[index]!))}Q${at(point)} ${at(towards(point, points[index + 2]!))}`,
    );
  const degrees = Math.round((Math.atan2(last.y - before.y, last.x - before.x) * 180) / Math.PI);
  const head = markup`<polygon points="0,0 -8,-4 -8,4" transform="translate(${at(last)}) rotate(${degrees})"/>`;
  const lines = drawLines(labels.map((text) => ({ text: cut(text), kind: 'plain' })));
  const label =
    labels.length > 0 &&
    markup`<g transform="translate(${at(centre)})"><title>${labels.join('\n')}</title>${lines}</g>`;
  return markup`<g class="arrow ${use}"><path d="M${at(first)}${bends}L${at(last)}"/>${head}${label}</g>`;
}

function drawLines(lines: readonly { readonly text: string; readonly kind: string }[]): Markup[] {
  const top = 4 - ((lines.length - 1) * LINE_HEIGHT) / 2;
  return lines.map(
    ({ text, kind }, index) => markup`<text class="${kind}" y="${top + index * LINE_HEIGHT}">${text}</text>`,
  );
}

/** Where a rounded corner begins. */
function towards(from: Point, to: Point): Point {
  const share = Math.min(0.5, 24 / Math.hypot(to.x - from.x, to.y - from.y));
  return { x: from.x + (to.x - from.x) * share, y: from.y + (to.y - from.y) * share };
}

function at({ x, y }: Point): string {
  return `${Math.round(x)} ${Math.round(y)}`;
}

function widthOf(lines: readonly string[], characterWidth: number): number {
  // Capitals are wider than the rest, and the characters of East Asian scripts wider still.
  const lengthOf = (line: string): number =>
    line.length + 0.35 * (line.match(/[A-Zmw]/g)?.length ?? 0) + (line.match(/[\u2e80-\ud7ff]/g)?.length ?? 0);
  return Math.ceil(Math.max(0, ...lines.map(lengthOf)) * characterWidth);
}

function wrapped(name: string): string[] {
  const lines = name.match(NAME_LINE) ?? [''];
  return lines.length > 3 ? [...lines.slice(0, 2), `${lines[2]}…`] : lines;
}

/** Cuts text out of the middle, since a label ends in its count. */
function cut(text: string): string {
  const characters = Array.from(text);
  if (characters.length <= NOTE_LENGTH) return text;
  return `${characters.slice(0, NOTE_LENGTH - 9).join('')}…${characters.slice(-8).join('')}`;
}
