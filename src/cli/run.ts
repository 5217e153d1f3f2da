import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { mkdir, readFile } from 'node:fs/promises';
import { join, posix } from 'node:path';
import { pipeline } from 'node:stream/promises';
import type { TestCluster } from '../cluster/test-cluster';
import { groupBy } from '../common/collections';
import { TestkitError } from '../common/errors';
import { durationMs } from '../flow/moments';
import type { ExpectedContent } from '../validators/content';
import { counted } from '../common/text';
import { NamedFilesOutputValidator } from '../validators/files';
import { outputValidator } from '../validators/validator';
import { checkReached, fileSourcesOf, fileWritersOf, inputFolderOf, promptEdits } from '../feed/file-sources';
import { graphFrom, say, withCluster, type FlowOptions } from './flow-options';
import { checkOutputFolder, copyIn, filesIn, writeNew, type LocalFile } from '../feed/folders';
import { checkResults, checkStages, checkWrites } from './outcome';
import { collect, onlyInputPort, outputPorts, placeOf, sendAll, takesFiles } from '../feed/places';

export interface RunOptions extends FlowOptions {
  readonly input: string;
  readonly output: string;
  readonly expect?: string;
  readonly into?: string;
  readonly from?: readonly string[];
  readonly terminate?: readonly string[];
  readonly waiting?: readonly string[];
  readonly maxSkip?: string;
  readonly allowErrors?: readonly string[];
  readonly allowErrorText?: readonly string[];
  readonly timeout: number;
}

/** A larger expected file is compared by its digest, and so gets no diff. */
const DIFFED_BYTES = 1024 * 1024;
/** The flow is quiet by then, so only the proof of that is repeated. */
const COMPARE_TIMEOUT_MS = 1000;

/** Succeeds only if the flow read every input, came to rest, lost nothing, and gave results, or those that were expected. */
export async function run(path: string, options: RunOptions): Promise<void> {
  const inputs = filesIn(options.input, '--input');
  if (inputs.length === 0) throw new TestkitError('BAD_ARGUMENT', `--input: ${options.input} has no files in it.`);
  const expected = options.expect === undefined ? undefined : await expectation(filesIn(options.expect, '--expect'));
  checkOutputFolder(options.output, [options.input, options.expect ?? []].flat());
  const graph = await graphFrom(path, options);
  const sources = fileSourcesOf(graph);
  const edits = promptEdits(graph, say);
  const into = options.into ?? (takesFiles(graph, sources) ? undefined : onlyInputPort(graph));
  const from = options.from?.map((text) => placeOf(text, graph)) ?? outputPorts(graph, fileWritersOf(graph).length > 0);
  // What is taken as a result is not lost.
  const ends = [...from, ...(options.terminate ?? []).map((text) => placeOf(text, graph, '--terminate'))].filter(
    ({ relationship }) => relationship,
  );
  const terminate = Object.fromEntries(
    [...groupBy(ends, ({ component }) => component)].map(([name, own]) => [
      name,
      own.map(({ relationship }) => relationship!),
    ]),
  );
  const maxSkip = options.maxSkip === undefined ? undefined : durationMs(options.maxSkip, '--max-skip');
  const limits = { timeoutMs: options.timeout * 1000, waiting: options.waiting, maxSkip };
  const allowErrors = [
    ...(options.allowErrors ?? []),
    ...(options.allowErrorText ?? []).map((message) => ({ message })),
  ];

  const names = inputs.map(({ name }) => name);
  const folder = inputFolderOf(sources, names);

  await withCluster(options, async (cluster, deploy) => {
    if (into === undefined) {
      say(`${options.input} stands for ${folder}.`);
      await copyIn(inputs, (name, content) => cluster.putFile(posix.join(folder, name), content));
    }
    const deployment = await cluster.deployFlow(
      { toGraph: () => graph },
      { ...deploy, ...edits, terminate, allowErrors },
    );
    if (into === undefined) checkReached(sources, folder, names);
    say(`Running ${path} on ${counted(inputs.length, 'file')}...`);
    try {
      if (into !== undefined) await sendAll(deployment, into, inputs);
      await cluster.assertOutput(
        outputValidator('any output', () => true),
        limits,
      );
      await checkWrites(deployment);
      await checkStages(
        deployment,
        sources.filter(({ node, isStage }) => isStage && !options.waiting?.includes(node.name)),
      );
      await collect(cluster, deployment, from, limits);
      const entries = into === undefined ? sources.map(({ node }) => node.id) : [into];
      if (expected) await cluster.assertOutput(expected, { ...limits, timeoutMs: COMPARE_TIMEOUT_MS });
      else checkResults(deployment, entries, from, (await cluster.readOutput()).length);
    } catch (error) {
      // What there is helps to find the cause. A cluster that has died has nothing to give.
      await saveOutput(cluster, options.output).catch(() => {});
      throw error;
    }
    await saveOutput(cluster, options.output);
    if (expected) console.log(`They match ${options.expect}.`);
  });
}

async function expectation(files: readonly LocalFile[]): Promise<NamedFilesOutputValidator> {
  const contents: [string, ExpectedContent][] = [];
  for (const { name, path, size } of files) {
    const hash = createHash('sha256');
    contents.push([
      name,
      size > DIFFED_BYTES
        ? await pipeline(createReadStream(path), hash).then(() => ({ sha256: hash.digest('hex') }))
        : await readFile(path),
    ]);
  }
  return new NamedFilesOutputValidator(Object.fromEntries(contents));
}

async function saveOutput(cluster: TestCluster, folder: string): Promise<void> {
  const files = await cluster.readOutput();
  await mkdir(folder, { recursive: true });
  for (const file of files) await writeNew(join(folder, file.name), file.stream());
  console.log(`Wrote ${counted(files.length, 'file')} to ${folder}.`);
}
