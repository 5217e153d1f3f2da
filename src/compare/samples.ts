import { posix } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { TestkitError } from '../common/errors';
import { defined } from '../common/options';
import { checkReached, fileSourcesOf, inputFolderOf, promptEdits } from '../feed/file-sources';
import { copyIn, filesIn, type LocalFile } from '../feed/folders';
import { onlyInputPort, placeOf, sendAll, takesFiles } from '../feed/places';
import { applyEdits } from '../flow/edit/edits';
import type { FlowGraph } from '../flow/graph';
import type { Settings } from '../flowtest/keys';
import type { Step } from '../flowtest/step';
import type { Pair } from './pair';
import type { CompareOptions } from './options';
import type { Side } from './run-side';

/** A larger sample is streamed, so that the cluster cannot note the ids and times in it as data. */
const MAX_NOTED_BYTES = 16 * 1024 * 1024;

/** Feeds both flows a folder of samples, as the command `run` does. */
export function sampleSides(options: CompareOptions): (sides: Pair<Side>) => Pair<Side> {
  const inputs = filesIn(options.input!, 'The input');
  if (inputs.length === 0) throw new TestkitError('BAD_ARGUMENT', `The input ${options.input} has no files in it.`);
  const resources = options.resources === undefined ? [] : filesIn(options.resources, 'The resources');
  return ([before, after]) => {
    const has = ({ flow }: Side, name: string): boolean => canLeaveOut(flow.toGraph(), name, options.group);
    const fedWith = (side: Side, other: Side): Side => {
      const without = options.without?.filter((name) => has(side, name) || !has(other, name));
      return fed(side, { ...options, without }, inputs, resources);
    };
    return [fedWith(before, after), fedWith(after, before)];
  };
}

function canLeaveOut(graph: FlowGraph, name: string, group: string | undefined): boolean {
  try {
    applyEdits(graph, defined({ without: [name], group }));
    return true;
  } catch {
    return false;
  }
}

function fed(side: Side, options: CompareOptions, inputs: readonly LocalFile[], resources: readonly LocalFile[]): Side {
  const { enable, standardEngine, without, group, nars, python, waiting, maxSkip, from = [] } = options;
  const graph = applyEdits(
    side.flow.withParameters(options.parameters ?? {}).toGraph(),
    defined({ enable, standardEngine, without, group }),
  );
  const sources = fileSourcesOf(graph);
  const into = options.into ?? (takesFiles(graph, sources) ? undefined : onlyInputPort(graph));
  const names = inputs.map(({ name }) => name);
  const folder = inputFolderOf(sources, names);
  const small = new Set(inputs.filter(({ size }) => size <= MAX_NOTED_BYTES).map(({ name }) => name));
  const step = (verb: string, values: Step['values'], run: Step['run'] = async () => {}): Step => ({
    verb,
    place: options.input!,
    expects: verb === 'expect',
    values,
    run,
  });
  if (into === undefined) checkReached(sources, folder, names);
  return {
    flow: side.flow,
    settings: {
      ...side.settings,
      ...defined({ enable, standardEngine, without, group, nars, python }),
      ...promptEdits(graph, () => {}),
    } as Settings,
    limits: { waiting, maxSkip },
    async prepare(cluster) {
      await copyIn(resources, (name, content) => cluster.putTestResource(name, content));
      await copyIn(into === undefined ? inputs : [], async (name, content) =>
        cluster.putFile(posix.join(folder, name), small.has(name) ? await buffer(content) : content),
      );
    },
    steps: [
      ...(into === undefined ? [] : [step('send', {}, ({ flow }) => sendAll(flow, into, inputs))]),
      ...from
        .map((text) => placeOf(text, graph))
        .map(({ component, relationship }) => step('expect', { expect: component, relationship })),
    ],
  };
}
