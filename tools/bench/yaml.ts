import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { loadFlow, NamedFilesOutputValidator, toFlowDefinition } from 'nifi-testkit';
import { clusterOn, type Target } from './ours';
import { printComparison, timed } from './samples';
import { WORKLOADS } from './workloads';

const TURNS = 40;

/** A file with one test, read and run as `nifi-testkit test` does, against the same test through the library. */
export async function yamlRow(target: Target, pattern: RegExp): Promise<void> {
  const label = `${target}, a YAML test, against the library`;
  if (!pattern.test(label)) return;
  // A cluster runs only from the built package.
  const { runFile } = require('../../dist/flowtest/run-file') as typeof import('../../src/flowtest/run-file');
  const folder = mkdtempSync(join(tmpdir(), 'nifi-testkit-bench-'));
  const [flow, file] = [join(folder, 'flow.json'), join(folder, 'a.flowtest.yaml')];
  writeFileSync(flow, JSON.stringify(toFlowDefinition(WORKLOADS['20 processors'].flows[0]!.flow)));

  const inLibrary = async (content: string): Promise<void> => {
    await using cluster = clusterOn(target);
    await cluster.deployFlow(await loadFlow(flow));
    await cluster.putTestData(content, { name: 'a.txt' });
    await cluster.assertOutput(new NamedFilesOutputValidator({ 'a.txt': content }), { timeoutMs: 600_000 });
  };
  const inYaml = (): Promise<unknown> =>
    runFile(file, {}, ({ message }) => {
      if (message !== undefined) throw new Error(message);
    });
  const [ours, baseline]: [number[], number[]] = [[], []];
  for (let turn = 0; turn < 2 * TURNS; turn++) {
    const content = crypto.randomUUID();
    const steps = `[{ put: a.txt, content: ${content} }, { expectOutput: { files: [{ name: a.txt, content: ${content} }], timeoutMs: 600000 } }]`;
    writeFileSync(
      file,
      `flow: flow.json\nengine: ${target === 'local' ? 'embedded' : target}\ntests: [{ name: a, steps: ${steps} }]`,
    );
    baseline.push(await timed(() => inLibrary(content)));
    ours.push(await timed(inYaml));
  }
  rmSync(folder, { recursive: true });
  printComparison(label, ours.slice(TURNS), baseline.slice(TURNS));
}
