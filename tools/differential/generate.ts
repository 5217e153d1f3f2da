import { createHash } from 'node:crypto';
import { Random } from '../../integration-tests/conformance/expressions/random';
import { Draft, groupAfter, type End, type Node } from './draft';
import { delay, endOf, expire, follow, replace, split, terminating, update, write } from './steps';

/**
 * Random flows whose result does not depend on the order in which processors happen to run. Each FlowFile has a number
 * in the attribute `n`, by which it is routed and by which steps fail.
 */

const CONCURRENCIES = ['UNBOUNDED', 'SINGLE_FLOWFILE_PER_NODE', 'SINGLE_BATCH_PER_NODE'];
const OUTBOUND_POLICIES = ['STREAM_WHEN_AVAILABLE', 'BATCH_OUTPUT'];
const INVALID_PERCENT = 10;
const DEEPEST = 2;

/** Neighbouring seeds would give the generator like first choices. */
export function randomFor(text: string): Random {
  return new Random(createHash('sha256').update(text).digest().readUInt32BE());
}

export function generate(seed: number): Draft {
  return new Generator(seed).draft;
}

class Generator {
  readonly draft: Draft;
  readonly #random: Random;
  /** The embedded engine refuses a group with a policy, so only every second flow may have one. */
  readonly #hasPolicies: boolean;

  constructor(seed: number) {
    this.draft = new Draft(`flow${seed}`);
    this.#random = randomFor(`flow ${seed}`);
    this.#hasPolicies = seed % 2 === 1;
    const sources = this.#random.chance(15) ? this.#join([this.#source(), this.#source()]) : this.#source();
    const end = this.#steps(sources, 0, 1 + this.#random.below(3));
    this.#sink(end);
    if (this.#random.chance(30)) this.#sink(end);
    if (this.#random.chance(INVALID_PERCENT)) this.#spoil(end);
  }

  #choose<T>(choices: Readonly<Record<string, () => T>>): T {
    const [feature, make] = this.#random.pick(Object.entries(choices));
    this.draft.features.add(feature);
    return make();
  }

  #source(): End {
    const { draft } = this;
    const numbers = Array.from({ length: 2 + this.#random.below(3) }, (_, index) => index + 1);
    return this.#choose({
      generator: () => {
        const text = { 'generate-ff-custom-text': numbers.map((n) => `line ${n}`).join('\n') };
        const node = draft.add(draft.root, 'GenerateFlowFile', text, { schedulingPeriod: '1 day' });
        return update(draft, split(draft, endOf(node)), { n: '${fragment.index}' });
      },
      'slow source': () => {
        const folder = `/tmp/input/${draft.root.id}/${draft.nodes.length}`;
        for (const n of numbers) draft.files[`${folder}/${n}`] = `file ${n}`;
        const properties = { 'Input Directory': folder, 'Batch Size': '1' };
        const schedulingPeriod = this.#random.pick(['50 millis', '300 millis', '700 millis']);
        return update(draft, endOf(draft.add(draft.root, 'GetFile', properties, { schedulingPeriod })), {
          n: '${filename}',
        });
      },
    });
  }

  #steps(from: End, depth: number, count = 1 + this.#random.below(2)): End {
    return count === 0 ? from : this.#steps(this.#step(from, depth), depth, count - 1);
  }

  #step(from: End, depth: number): End {
    const { draft } = this;
    const name = `a${draft.nodes.length}`;
    const nesting = {
      branch: () => this.#branch(from, depth + 1),
      clone: () => this.#join([this.#step(from, depth + 1), update(draft, from, { [name]: 'clone' })]),
      group: () => this.#group(from, depth + 1),
      // A flow has few steps, and groups have six kinds.
      ...(this.#hasPolicies && { 'second group': () => this.#group(from, depth + 1) }),
    };
    return this.#choose({
      attribute: () => update(draft, from, { [name]: '${n:multiply(7)}-${fileSize}' }),
      content: () => replace(draft, from, 'Append', `+${name}:\${n}`),
      funnel: () => this.#join([from]),
      penalty: () => update(draft, delay(draft, from, '300 millis'), {}, { flowFileExpiration: '1 day' }),
      'back pressure': () => update(draft, update(draft, from, {}), {}, { backPressureObjectThreshold: 1 }),
      loop: () => this.#loop(from, name),
      merge: () => this.#merge(from),
      'failing step': () => this.#failing(from),
      ...(depth < DEEPEST && nesting),
    });
  }

  #join(ends: readonly End[]): End {
    const funnel = this.draft.add(groupAfter(ends[0]!), 'FUNNEL');
    for (const end of ends) this.draft.link(end, funnel);
    return endOf(funnel);
  }

  #branch(from: End, depth: number): End {
    const picked = this.#random.pick(['${n:mod(2):equals(0)}', '${n:gt(2)}', '${n:gt(9)}']);
    const node = follow(this.draft, from, 'RouteOnAttribute', { picked });
    return this.#join([this.#step(endOf(node, 'picked'), depth), endOf(node, 'unmatched')]);
  }

  #loop(from: End, counter: string): End {
    const count = update(this.draft, from, { [counter]: `\${${counter}:replaceNull(0):plus(1)}` });
    const test = follow(this.draft, count, 'RouteOnAttribute', { again: `\${${counter}:lt(\${n})}` });
    this.draft.link(endOf(test, 'again'), count.node);
    return endOf(test, 'unmatched');
  }

  #group(from: End, depth: number): End {
    const { draft } = this;
    const pick = (choices: readonly string[]): string => (this.#hasPolicies ? this.#random.pick(choices) : choices[0]!);
    const group = draft.group(groupAfter(from), pick(CONCURRENCIES), pick(OUTBOUND_POLICIES));
    draft.features.add(`${group.concurrency} with ${group.outboundPolicy}`);
    const entry = draft.add(group, 'INPUT_PORT');
    draft.link(from, entry);
    const exit = endOf(follow(draft, this.#steps(endOf(entry), depth), 'OUTPUT_PORT'));
    // How many FlowFiles make a batch is a matter of timing, unless the group takes one at a time.
    const count = `batch.output.${exit.node.id}`;
    if (group.concurrency === 'SINGLE_FLOWFILE_PER_NODE') return exit;
    return update(draft, exit, { [count]: `\${'${count}':isNull():ifElse('absent', 'present')}` });
  }

  /** Each FlowFile becomes three like ones, which are merged again. */
  #merge(from: End): End {
    const { draft } = this;
    const parts = split(draft, replace(draft, from, 'Always Replace', 'part ${n}\npart ${n}\npart ${n}'));
    const merge = (properties: Node['properties']): Node =>
      follow(
        draft,
        parts,
        'MergeContent',
        { 'Maximum number of Bins': '1000', ...properties },
        terminating('original', 'failure'),
      );
    const pairs = {
      'Correlation Attribute Name': 'fragment.identifier',
      'Minimum Number of Entries': '2',
      'Maximum Number of Entries': '2',
    };
    const unfilled = (): Node => {
      const node = merge(pairs);
      draft.resting.set(node.id, 'compared');
      return node;
    };
    const node = this.#choose({
      defragment: () => merge({ 'Merge Strategy': 'Defragment' }),
      'bin age': () => merge({ ...pairs, 'Max Bin Age': '1 sec' }),
      // What stays in a group would shut out the FlowFiles that come later.
      ...(groupAfter(from) === draft.root && { 'unfilled bin': unfilled }),
    });
    return endOf(node, 'merged');
  }

  /** The step fails for odd numbers. */
  #failing(from: End): End {
    const { draft } = this;
    const [passed, failed] = this.#choose({
      'missing file': () => {
        draft.files[`/tmp/resources/${draft.root.id}/0`] = 'fetched';
        const path = { 'File to Fetch': `/tmp/resources/${draft.root.id}/\${n:mod(2)}` };
        const node = follow(draft, from, 'FetchFile', path, terminating('failure', 'permission.denied'));
        return [endOf(node), endOf(node, 'not.found')];
      },
      'bad JSON': () => {
        const text = replace(draft, from, 'Always Replace', "[${n}${n:mod(2):equals(0):ifElse(']', ',')}");
        const properties = { Destination: 'flowfile-attribute', first: '$[0]' };
        const node = follow(draft, text, 'EvaluateJsonPath', properties, terminating('unmatched'));
        return [endOf(node, 'matched'), endOf(node, 'failure')];
      },
    });
    this.#handle(failed!);
    return passed!;
  }

  #handle(failed: End): void {
    const { draft } = this;
    const logOnly = (): void => {
      const log = draft.add(groupAfter(failed), 'LogAttribute', { 'Log Level': 'debug' }, terminating('success'));
      draft.losing.push(draft.link(failed, log).id);
    };
    this.#choose({
      'failure written': () => write(draft, failed),
      'failure only logged': logOnly,
      'retry loop': () => {
        const properties = { 'retry-attribute': `retries.${draft.nodes.length}`, 'maximum-retries': '2' };
        const retry = follow(draft, failed, 'RetryFlowFile', properties, terminating('failure'));
        draft.link(endOf(retry, 'retry'), failed.node);
        this.#writeAttributes(endOf(retry, 'retries_exceeded'));
      },
      'retried relationship': () => {
        Object.assign(failed.node.fields, { retryCount: 2, retriedRelationships: [failed.relationship] });
        this.#writeAttributes(failed);
      },
    });
  }

  #writeAttributes(from: End): void {
    const json = follow(
      this.draft,
      from,
      'AttributesToJSON',
      { Destination: 'flowfile-content' },
      terminating('failure'),
    );
    write(this.draft, endOf(json), 'attributes');
  }

  #sink(from: End): void {
    const { draft } = this;
    const rest = (node: Node, how: 'compared' | 'counted'): void => void draft.resting.set(node.id, how);
    const shutGroup = (): void => {
      const group = draft.group(draft.root, 'SINGLE_FLOWFILE_PER_NODE', this.#random.pick(OUTBOUND_POLICIES));
      const entry = draft.add(group, 'INPUT_PORT');
      draft.link(from, entry);
      rest(entry, 'counted');
      rest(follow(draft, update(draft, endOf(entry), {}), 'FUNNEL'), 'counted');
    };
    this.#choose({
      'content written': () => write(draft, from),
      'attributes written': () => this.#writeAttributes(from),
      'dead end': () => rest(follow(draft, from, 'FUNNEL'), 'compared'),
      expiry: () => {
        write(draft, from);
        draft.losing.push(expire(draft, from).id);
      },
      'full queue': () => {
        const stalled = update(draft, from, {});
        rest(stalled.node, 'counted');
        rest(
          follow(draft, stalled, 'FUNNEL', {}, {}, { backPressureObjectThreshold: 1 + this.#random.below(2) }),
          'counted',
        );
      },
      ...(this.#hasPolicies && { 'shut group': shutGroup }),
    });
  }

  /** Adds something that NiFi may refuse. The oracle says whether it does. */
  #spoil(from: End): void {
    const { draft } = this;
    const done = terminating('success');
    this.#choose<unknown>({
      'loose relationship': () => follow(draft, from, 'UpdateAttribute'),
      'no upstream': () => draft.add(draft.root, 'LogAttribute', {}, done),
      'missing property': () => follow(draft, from, 'PutFile', {}, terminating('success', 'failure')),
      'bad value': () => follow(draft, from, 'LogAttribute', { 'Log Level': 'loud' }, done),
      'unknown property': () => follow(draft, from, 'LogAttribute', { Colour: 'red' }, done),
      'bad expression': () => follow(draft, from, 'UpdateAttribute', { a: '${n:nope()}' }, done),
      'port that leads nowhere': () =>
        draft.link(from, draft.add(draft.group(draft.root, 'UNBOUNDED', 'STREAM_WHEN_AVAILABLE'), 'INPUT_PORT')),
    });
  }
}
