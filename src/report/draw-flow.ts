import { TestkitError } from '../common/errors';
import { graphOf } from '../flow/flow';
import type { FlowGraph, FlowSource } from '../flow/graph';
import { canvasesOf } from './canvas';
import { drawCanvas, obstacleTo, svgOf } from './draw-canvas';
import { NO_MARKS } from './marks';
import { markup } from './markup';
import { GRAPH_STYLE } from './styles';

const TITLE_HEIGHT = 44;
const TITLE_CHARACTER = 11;

/**
 * A flow as a standalone SVG image, with each process group under its own title.
 *
 * @example writeFileSync('orders.svg', drawFlow(await loadFlow('flows/orders.json')));
 */
export function drawFlow(flow: FlowSource | FlowGraph): string {
  const canvases = canvasesOf(
    'groups' in Object(flow) ? (flow as FlowGraph) : graphOf(flow as FlowSource, 'drawFlow'),
    NO_MARKS,
  );
  const titleHeight = canvases.length > 1 ? TITLE_HEIGHT : 0;
  let [width, height] = [0, 0];
  const panels = canvases.map((canvas) => {
    const obstacle = obstacleTo(canvas);
    if (obstacle !== undefined) throw new TestkitError('UNSUPPORTED', obstacle);
    const drawn = drawCanvas(canvas);
    const top = height + titleHeight;
    width = Math.max(width, drawn.width, titleHeight && TITLE_CHARACTER * canvas.title.length);
    height = top + drawn.height;
    const title = titleHeight > 0 && markup`<text class="title" x="8" y="-8">${canvas.title}</text>`;
    return markup`<g transform="translate(0 ${top})">${title}${drawn.body}</g>\n`;
  });
  const body = markup`<style>${GRAPH_STYLE}</style><rect width="100%" height="100%" fill="#fff"/>\n${panels}`;
  return `${svgOf({ width, height, body }).text}\n`;
}
