import { existsSync, readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { isProcessor } from '../flow/graph';
import { loadFlow, parseFlow } from './load';
import { toFlowDefinition } from './to-flow-definition';

const FOLDER = '../shared/flows';
const isPresent = existsSync(FOLDER);
const rows = isPresent
  ? readFileSync(`${FOLDER}/SOURCES.tsv`, 'utf8')
      .trim()
      .split('\n')
      .slice(1)
      .map((line) => line.split('\t'))
  : [['']];

(isPresent ? describe : describe.skip)(`published flows (skipped without ${FOLDER})`, () => {
  test.each(rows.map((row) => [row[0], row]))(
    '%s loads, also as Windows saves it, and survives being written',
    async (_, row) => {
      const file = `${FOLDER}/${row[0]}`;
      const flow = await loadFlow(file);
      const graph = flow.toGraph();
      const counts = [graph.components.filter(isProcessor), graph.connections, graph.groups.slice(1), graph.services];
      expect(counts.map(({ length }) => length)).toEqual(row.slice(7).map(Number));
      expect(graph.origin.dialect).toBe(row[5].startsWith('minifi-cpp') ? 'minifi-cpp' : 'nifi');

      const text = String(file.endsWith('.gz') ? gunzipSync(readFileSync(file)) : readFileSync(file));
      expect(parseFlow(text.replace(/^\uFEFF?/, '\uFEFF').replace(/\r?\n/g, '\r\n'), { file }).toGraph()).toEqual(
        graph,
      );
      // What the file did not draw is laid out, so the drawing may grow.
      const mended = { ...graph, origin: { ...graph.origin, problems: undefined, drawing: expect.anything() } };
      expect(parseFlow(JSON.stringify(toFlowDefinition(flow)), { file }).toGraph()).toEqual(mended);
    },
  );
});
