import { invalidFlow } from '../flow/problems';
import { promptEdits } from './file-sources';
import { graphFrom, withCluster, type FlowOptions } from './flow-options';

export async function validate(path: string, options: FlowOptions): Promise<void> {
  const graph = await graphFrom(path, options);
  const edits = promptEdits(graph);
  await withCluster(options, async (cluster, deploy) => {
    const problems = await cluster.validateFlow({ toGraph: () => graph }, { ...deploy, ...edits });
    if (problems.length > 0) throw invalidFlow(problems, `${path} is not valid`);
    console.log(`${path} is valid.`);
  });
}
