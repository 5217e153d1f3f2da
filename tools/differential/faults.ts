import type { Draft, End, Link } from './draft';
import { groupAfter } from './draft';
import { randomFor } from './generate';
import { delay, endOf, expire, follow, replace, terminating, write } from './steps';

/** Faults that a test must notice. Most are on a clone of the data, so that the flow's output stays right. */

export interface Fault {
  readonly name: string;
  /** What the failure must say. Absent where the check passes, and the test's comparison of the results must fail. */
  readonly sign?: RegExp;
  /** The check can only run out of time. */
  readonly isStuck?: boolean;
}

type Planter = (draft: Draft, link: Link) => Omit<Fault, 'name'>;

/** Far longer than a test takes, so only a check that skips time sees what comes after it. */
const LATE = '10 min';

function failed(draft: Draft, from: End, ...terminated: string[]): End {
  const fields = terminating('success', 'failure', 'permission.denied', ...terminated);
  return endOf(follow(draft, from, 'FetchFile', { 'File to Fetch': '/tmp/resources/absent' }, fields), 'not.found');
}

function lostAt({ node }: End): Omit<Fault, 'name'> {
  return { sign: new RegExp(`(lost|failed).*${node.id}|${node.id}.*(lost|failed)`) };
}

const PLANTERS: Readonly<Record<string, Planter>> = {
  'terminated failure': (draft, { from }) => lostAt(failed(draft, from, 'not.found')),
  'late failure': (draft, { from }) => lostAt(failed(draft, delay(draft, from, LATE), 'not.found')),
  'failure that is only logged': (draft, { from }) => {
    const end = failed(draft, from);
    follow(draft, end, 'LogAttribute', {}, terminating('success'));
    return lostAt(end);
  },
  'failure in a dead end': (draft, { from }) => {
    const end = failed(draft, from);
    follow(draft, end, 'FUNNEL');
    return lostAt(end);
  },
  expiry: (draft, { from }) => {
    expire(draft, from);
    return { sign: /expired/ };
  },
  'disabled processor': (draft, { from }) => {
    const { id } = follow(
      draft,
      from,
      'UpdateAttribute',
      {},
      { ...terminating('success'), scheduledState: 'DISABLED' },
    );
    return { sign: new RegExp(id), isStuck: true };
  },
  'late extra file': (draft, { from }) => {
    write(draft, delay(draft, from, LATE));
    return {};
  },
};

/** These need a link to a PutFile. */
const OUTPUT_PLANTERS: Readonly<Record<string, Planter>> = {
  'wrong content': (draft, link) => {
    const { to } = link;
    link.to = draft.add(groupAfter(link.from), 'FUNNEL');
    draft.link(replace(draft, endOf(link.to), 'Always Replace', '{"wrong":"content"}'), to);
    return {};
  },
  'duplicate file': (draft, { from, to }) => {
    draft.link(from, to);
    return {};
  },
};

/** Changes the flow at one of the links that carried data. */
export function plantFault(draft: Draft, usedLinks: readonly string[]): Fault {
  const random = randomFor(`fault ${draft.root.id}`);
  const used = draft.links.filter(({ id }) => usedLinks.includes(id));
  const writing = used.filter(({ to }) => to.type === 'PutFile');
  const [name, plant] = random.pick(Object.entries({ ...PLANTERS, ...(writing.length > 0 && OUTPUT_PLANTERS) }));
  // Inside a group that takes one FlowFile at a time, late faults would add up to more time than a check skips.
  const outer = used.filter(({ from }) => groupAfter(from) === draft.root);
  const links = name in OUTPUT_PLANTERS ? writing : name.startsWith('late') ? outer : used;
  return { name, ...plant(draft, random.pick(links)) };
}
