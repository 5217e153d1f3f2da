import type { TestCluster } from '../cluster/test-cluster';
import { invalidFlow } from '../flow/problems';
import { INPUT } from '../common/shared-paths';
import { graphFrom, withCluster, type FlowOptions } from './flow-options';
import { rewire } from './rewire';

export async function validate(path: string, options: FlowOptions): Promise<void> {
  const graph = await graphFrom(path, options);
  const { edits, inputFolders } = rewire(graph);
  await withCluster(options, async (cluster, deploy) => {
    await makeFolders(cluster, inputFolders);
    const problems = await cluster.validateFlow({ toGraph: () => graph }, { ...deploy, ...edits });
    if (problems.length > 0) throw invalidFlow(problems, `${path} is not valid`);
    console.log(`${path} is valid.`);
  });
}

/** A source whose folder is missing is invalid. A folder comes with the first file in it, and stays when that has gone. */
export async function makeFolders(cluster: TestCluster, folders: readonly string[]): Promise<void> {
  for (const folder of folders.filter((each) => each.startsWith(`${INPUT}/`))) {
    const path = await cluster.putTestData('', {
      name: `${folder.slice(INPUT.length + 1)}/.folder`.replace(/^\/+/, ''),
    });
    await cluster.renameFile(path, '/tmp/.folder');
  }
}
