import { byId, groupBy } from '../common/collections';
import { isProcessor, simpleName, type ComponentNode, type ConnectionNode, type FlowGraph } from '../flow/graph';
import { counted } from '../common/text';
import { carried } from './coverage';
import { gravest, type Marks, type Note, type Tone } from './marks';

export interface Box {
  readonly name: string;
  readonly shape: 'processor' | 'port' | 'group';
  readonly tone: Tone;
  readonly notes: readonly Note[];
}

/** All connections from one box to another. */
export interface Arrow {
  readonly from: number;
  readonly to: number;
  readonly labels: readonly string[];
  readonly use: 'used' | 'unused' | 'unknown';
}

/** One process group, as NiFi shows it: a group inside it is one box, and has a canvas of its own. */
export interface Canvas {
  readonly title: string;
  readonly tone: Tone;
  readonly boxes: readonly Box[];
  readonly arrows: readonly Arrow[];
}

export function canvasesOf(graph: FlowGraph, marks: Marks): Canvas[] {
  const { counts } = marks;
  const components = byId(graph.components);
  const members = groupBy(graph.components, ({ groupId }) => groupId);
  const children = groupBy(graph.groups, ({ parentId }) => parentId);
  const wires = groupBy(graph.connections, ({ groupId }) => groupId);
  const titles = new Map<string, string>();
  for (const { id, name, parentId } of graph.groups) {
    titles.set(
      id,
      parentId === undefined || parentId === graph.groups[0]!.id ? name : `${titles.get(parentId)} / ${name}`,
    );
  }

  const canvases = new Map<string, Canvas>();
  for (const group of graph.groups.toReversed()) {
    const own = members.get(group.id) ?? [];
    const inner = children.get(group.id) ?? [];
    const places = new Map([...own, ...inner].map(({ id }, index) => [id, index]));
    const placeOf = (id: string): number | undefined => places.get(id) ?? places.get(components.get(id)?.groupId ?? '');
    const labelOf = (connection: ConnectionNode): string => {
      const [from, to] = [connection.sourceId, connection.destinationId].map((id) =>
        places.has(id) ? '' : components.get(id)!.name,
      );
      const route = [from || connection.relationships.join(', '), to && `→ ${to}`].filter(Boolean).join(' ');
      return counts ? `${route && `${route}: `}${carried(connection, counts)}` : route;
    };
    const pairs = groupBy(
      (wires.get(group.id) ?? []).filter(
        (each) => placeOf(each.sourceId) !== undefined && placeOf(each.destinationId) !== undefined,
      ),
      ({ sourceId, destinationId }) => `${placeOf(sourceId)} ${placeOf(destinationId)}`,
    );
    const arrows = [...pairs.values()].map((same): Arrow => ({
      from: placeOf(same[0]!.sourceId)!,
      to: placeOf(same[0]!.destinationId)!,
      labels: same.map(labelOf).filter(Boolean),
      use: !counts ? 'unknown' : same.some((each) => carried(each, counts) > 0) ? 'used' : 'unused',
    }));
    const boxes = [
      ...own.map((node) => boxOf(node, group.name, marks)),
      ...inner.map(({ id, name }): Box => {
        const { tone, boxes: held } = canvases.get(id)!;
        return { name, shape: 'group', tone, notes: [plain(`group of ${counted(held.length, 'component')}`)] };
      }),
    ].map((box, index) => {
      // A loop reads better as a line in its box than as an arrow.
      const loops = (pairs.get(`${index} ${index}`) ?? []).map((each) => plain(`↻ ${labelOf(each)}`));
      return { ...box, notes: [...box.notes, ...loops] };
    });
    const tone = gravest(boxes.map((box) => box.tone));
    canvases.set(group.id, {
      title: titles.get(group.id)!,
      tone,
      boxes,
      arrows: arrows.filter(({ from, to }) => from !== to),
    });
  }
  return [...canvases.values()].reverse().filter(({ boxes }) => boxes.length > 0);
}

function boxOf(node: ComponentNode, groupName: string, marks: Marks): Box {
  const { tone, notes } = marks.markOf(node.id);
  const kind = isProcessor(node)
    ? `${node.formerType ? 'mock of ' : ''}${simpleName(node.formerType ?? node.type)}`
    : node.kind.replaceAll('-', ' ');
  // In a refused flow, a name that several components share has their group and id added. The drawing shows the place.
  const name = node.name.replace(` (${node.id})`, '').split(`${groupName}/`).at(-1)!.replace(/^\//, '') || kind;
  const facts = [
    kind.toLowerCase() === name.toLowerCase() ? [] : kind,
    'disabled' in node && node.disabled ? 'disabled' : [],
  ];
  return { name, shape: isProcessor(node) ? 'processor' : 'port', tone, notes: [...facts.flat().map(plain), ...notes] };
}

function plain(text: string): Note {
  return { tone: 'plain', text };
}
