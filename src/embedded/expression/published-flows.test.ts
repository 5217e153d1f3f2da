import { existsSync, readFileSync } from 'node:fs';
import { loadFlow } from '../../formats/load';
import { JavaException } from '../java/errors';
import { compileExpression } from '.';

const FOLDER = '../shared/flows';
/** Every attribute takes each of these in turn, since a flow's own inputs are unknown. */
const SAMPLES = ['report.txt', '1420058163264', '{"a":1}', '2014-12-31', '2014-12-31 15:36:03', ''];

async function publishedValues() {
  const rows = readFileSync(`${FOLDER}/SOURCES.tsv`, 'utf8').trim().split('\n').slice(1);
  const flows = await Promise.all(rows.map((row) => loadFlow(`${FOLDER}/${row.split('\t')[0]}`)));
  const values = flows
    .flatMap((flow) => [...flow.toGraph().components, ...flow.toGraph().services])
    .flatMap((node) => ('properties' in node ? Object.values(node.properties ?? {}) : []));
  return [...new Set(values)].filter((value): value is string => value?.includes('${') === true);
}

/** Whether the value gives a result for some sample. A refusal for any sample counts against it. */
function runs(value: string) {
  const names = Array.from(value.matchAll(/\$\{\s*['"]?([^'":}]+)/g), ([, name]) => name!);
  const outcomes = SAMPLES.map((sample) => {
    const attributes = Object.fromEntries(names.map((name) => [name, sample]));
    try {
      compileExpression(value).evaluate({ attributes, state: attributes, parameters: () => ({ value: sample }) });
      return 'runs';
    } catch (error) {
      return error instanceof JavaException ? 'fails' : 'refused';
    }
  });
  return outcomes.includes('runs') && !outcomes.includes('refused');
}

(existsSync(FOLDER) ? describe : describe.skip)(`published flows (skipped without ${FOLDER})`, () => {
  test('at least 95% of their expressions run', async () => {
    const values = await publishedValues();
    expect(values.length).toBeGreaterThan(200);
    expect(values.filter(runs).length / values.length).toBeGreaterThanOrEqual(0.95);
  });
});
