export interface Size {
  readonly width: number;
  readonly height: number;
}

export interface Point {
  readonly x: number;
  readonly y: number;
}

/** An arrow's ends are indexes into the list of boxes, and its size is that of its label. */
export interface Link extends Size {
  readonly from: number;
  readonly to: number;
}

/** Boxes and labels are placed by their centres. */
export interface Layout extends Size {
  readonly boxes: readonly Point[];
  readonly links: readonly (Point & { readonly points: readonly Point[] })[];
}

/** The widest graph that fits a report's page when shrunk a little. */
const PAGE_WIDTH = 1300;
const MARGIN = 8;

/** dagre's own types work only in ES modules. */
interface Dagre {
  readonly Graph: new () => {
    setGraph(settings: object): void;
    setNode(name: string, size: Size): void;
    setEdge(from: string, to: string, label: object): void;
    graph(): Size;
    node(name: string): Point;
    edge(from: string, to: string): Layout['links'][number];
  };
  layout(graph: object): void;
}

/** Layout styles in order of preference. Only trying shows which is narrowest for a flow with many loops. */
const STYLES = [
  { rankdir: 'LR' },
  { rankdir: 'TB' },
  { rankdir: 'TB', acyclicer: 'greedy' },
  { rankdir: 'TB', acyclicer: 'greedy', align: 'UR' },
];

const TRIED_UP_TO_BOXES = 100;

/** Lays the graph out in the first style that fits a page, or else in the narrowest. */
export function layOutGraph(boxes: readonly Size[], links: readonly Link[]): Layout {
  const tried: Layout[] = [];
  for (const style of boxes.length > TRIED_UP_TO_BOXES ? [STYLES[1]!] : STYLES) {
    if (!tried.some(({ width }) => width <= PAGE_WIDTH)) tried.push(layOutIn(style, boxes, links));
  }
  return tried.reduce((best, layout) => (layout.width < best.width ? layout : best));
}

function layOutIn(style: object, boxes: readonly Size[], links: readonly Link[]): Layout {
  const dagre = require('@dagrejs/dagre') as Dagre;
  const graph = new dagre.Graph();
  graph.setGraph({ ...style, nodesep: 18, edgesep: 12, ranksep: 36, marginx: MARGIN, marginy: MARGIN });
  boxes.forEach(({ width, height }, index) => graph.setNode(`n${index}`, { width, height }));
  for (const { from, to, width, height } of links)
    graph.setEdge(`n${from}`, `n${to}`, { width, height, labelpos: 'c' });
  dagre.layout(graph);
  const { width, height } = graph.graph();
  const routes = links.map(({ from, to }) => graph.edge(`n${from}`, `n${to}`));
  // The library's size leaves out the arrows that run around the outside.
  const points = routes.flatMap((route) => route.points);
  const [left, right] = extent(
    points.map(({ x }) => x),
    width,
  );
  const [top, bottom] = extent(
    points.map(({ y }) => y),
    height,
  );
  const moved = ({ x, y }: Point): Point => ({ x: x - left, y: y - top });
  return {
    width: right - left,
    height: bottom - top,
    boxes: boxes.map((_, index) => moved(graph.node(`n${index}`))),
    links: routes.map((route) => ({ ...moved(route), points: route.points.map(moved) })),
  };
}

function extent(places: readonly number[], size: number): [number, number] {
  const start = places.reduce((least, place) => Math.min(least, place - MARGIN), 0);
  const end = places.reduce((most, place) => Math.max(most, place + MARGIN), size);
  return [Math.floor(start), Math.ceil(end)];
}
