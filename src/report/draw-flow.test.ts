import fc from 'fast-check';
import { SaxesParser } from 'saxes';
import type { FlowGraph } from '../flow/graph';
import { drawFlow } from './draw-flow';

function graphOf(names: string[], links: number[][]): FlowGraph {
  return {
    groups: [{ id: 'root', name: 'Flow' }],
    components: names.map((name, id) => ({
      kind: 'processor',
      id: `${id}`,
      name,
      groupId: 'root',
      type: 'T',
      properties: {},
    })),
    connections: links.map(([from, to], id) => ({
      id: `link ${id}`,
      groupId: 'root',
      sourceId: `${from}`,
      destinationId: `${to}`,
      relationships: from! % 2 ? [] : [names[id] ?? 'success'],
    })),
    services: [],
    remoteGroups: [],
    parameterContexts: [],
  };
}

test('any flow, with loops, twin and dangling connections and any names, is well-formed SVG with a box for each', () => {
  const name = fc.oneof(
    fc.string({ unit: 'binary', maxLength: 90 }),
    fc.constantFrom('</text><script>', ']]>&', '__proto__'),
  );
  const links = fc.array(fc.tuple(fc.nat(8), fc.nat(8)), { maxLength: 20 });
  fc.assert(
    fc.property(fc.array(name, { maxLength: 9 }), links, (names, pairs) => {
      const svg = drawFlow(graphOf(names, pairs));
      const tags: string[] = [];
      const parser = new SaxesParser();
      parser.on('opentag', (tag) => tags.push(tag.name));
      parser.write(svg).close();
      expect(tags.filter((tag) => tag === 'rect')).toHaveLength(names.length + 1);
      expect(tags).not.toContain('script');
      expect(svg).not.toMatch(/NaN|Infinity|undefined/);
      const [width, height] = /viewBox="0 0 (\d+) (\d+)"/.exec(svg)!.slice(1).map(Number);
      const corners = [...svg.matchAll(/Q(-?\d+) (-?\d+)/g)].map(([, x, y]) => [Number(x), Number(y)]);
      expect(corners.filter(([x, y]) => x < 0 || y < 0 || x > width || y > height)).toEqual([]);
    }),
    { seed: 1, numRuns: 150 },
  );
});

test('a group that is too large to lay out is refused', () => {
  expect(() => drawFlow(graphOf(Array(1001).fill('P'), []))).toThrow('at most 1000 can be drawn');
});
