import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { mkdir, readFile } from 'node:fs/promises';
import { join, posix } from 'node:path';
import { pipeline } from 'node:stream/promises';
import type { Deployment } from '../cluster/deployment';
import type { TestCluster } from '../cluster/test-cluster';
import { groupBy } from '../common/collections';
import { TestkitError } from '../common/errors';
import { OUTPUT } from '../common/shared-paths';
import type { ExpectedContent } from '../validators/content';
import { counted, listed } from '../common/text';
import { NamedFilesOutputValidator } from '../validators/files';
import { outputValidator } from '../validators/validator';
import { graphFrom, say, withCluster, type FlowOptions } from './flow-options';
import { checkOutputFolder, copyIn, filesIn, writeNew, type LocalFile } from './folders';
import { collect, onlyInputPort, outputPorts, placeOf, sendAll } from './places';
import { rewire } from './rewire';
import { makeFolders } from './validate';
import { CAPABILITIES } from '../engines/capabilities';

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

/** Succeeds only if the flow read every input, came to rest, lost nothing, and gave what was expected. */
export async function run(path: string, options: RunOptions): Promise<void> {
  const inputs = filesIn(options.input, '--input');
  if (inputs.length === 0) throw new TestkitError('BAD_ARGUMENT', `--input: ${options.input} has no files in it.`);
  const expected = options.expect === undefined ? undefined : await expectation(filesIn(options.expect, '--expect'));
  checkOutputFolder(options.output, [options.input, options.expect ?? []].flat());
  const graph = await graphFrom(path, options);
  const { edits, inputFolders, writesFiles, rovingIds } = rewire(graph);
  const into = options.into ?? (inputFolders.length > 0 ? undefined : onlyInputPort(graph));
  const from = options.from?.map((text) => placeOf(text, graph)) ?? outputPorts(graph, writesFiles);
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
  const limits = { timeoutMs: options.timeout * 1000, waiting: options.waiting, maxSkip: options.maxSkip };
  const allowErrors = [
    ...(options.allowErrors ?? []),
    ...(options.allowErrorText ?? []).map((message) => ({ message })),
  ];

  await withCluster(options, async (cluster, deploy) => {
    await makeFolders(cluster, inputFolders);
    if (into === undefined) await copyIn(inputs, (name, content) => cluster.putTestData(content, { name }));
    const deployment = await cluster.deployFlow(
      { toGraph: () => graph },
      { ...deploy, ...edits, terminate, allowErrors },
    );
    say(`Running ${path} on ${counted(inputs.length, 'file')}...`);
    try {
      if (into !== undefined) await sendAll(deployment, into, inputs);
      await cluster.assertOutput(
        outputValidator('any output', () => true),
        limits,
      );
      await checkWrites(deployment, rovingIds);
      await collect(cluster, deployment, from, limits);
      if (expected) await cluster.assertOutput(expected, { ...limits, timeoutMs: COMPARE_TIMEOUT_MS });
    } catch (error) {
      // What there is helps to find the fault. A cluster that has died has nothing to give.
      await saveOutput(cluster, options.output).catch(() => {});
      throw error;
    }
    await saveOutput(cluster, options.output);
    if (expected) console.log(`They match ${options.expect}.`);
  });
}

/** An attribute with `..` in it can lead a PutFile out of the results. MiNiFi C++ cannot be asked where it wrote. */
async function checkWrites(deployment: Deployment, componentIds: readonly string[]): Promise<void> {
  if (componentIds.length === 0 || CAPABILITIES[deployment.engine].provenance === 'none') return;
  const strays = (await deployment.provenance())
    .filter(({ type, componentId }) => type === 'SEND' && componentIds.includes(componentId))
    .map(({ transitUri = '' }) => posix.normalize(transitUri.replace(/^file:/, '')))
    .filter((path) => !path.startsWith(`${OUTPUT}/`));
  if (strays.length > 0)
    throw new TestkitError('CHECK_FAILED', `The flow wrote ${listed(strays)}, outside the results in ${OUTPUT}.`);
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
