import { definitionOf, identity, type Draft } from './draft';
import { until, type PlainNifi } from './plain-nifi';
import { linesOf, type FlowFile, type Result } from './result';
import { OUTPUT } from './steps';

/** Runs flows side by side on a plain NiFi, in real time, and reads what they did as a user of the canvas could. */

/** Longer than any wait of a generated flow, and than the yield of a port. */
const STILL_MS = 2500;
/** A flow that has not moved for this long is stuck, though it has FlowFiles where none should stay. */
const STUCK_MS = 30_000;

export interface Truth {
  readonly result: Result;
  /** The links that FlowFiles entered. */
  readonly usedLinks: readonly string[];
}

interface Counts {
  readonly id: string;
  readonly name: string;
  readonly flowFilesIn: number;
  readonly flowFilesQueued: number;
}

interface GroupStatus extends Counts {
  readonly connectionStatusSnapshots: readonly { readonly connectionStatusSnapshot: Counts }[];
  readonly processGroupStatusSnapshots: readonly { readonly processGroupStatusSnapshot: GroupStatus }[];
}

interface GroupEntity {
  readonly id: string;
  readonly component: { readonly name: string };
  readonly revision: { readonly version: number };
  readonly invalidCount: number;
  readonly runningCount: number;
  readonly status: { readonly aggregateSnapshot: { readonly activeThreadCount: number } };
}

export async function truthsOf(nifi: PlainNifi, drafts: readonly Draft[]): Promise<Truth[]> {
  await nifi.writeFiles(Object.fromEntries(drafts.flatMap(({ files }) => Object.entries(files))));
  const id = await upload(nifi, drafts);
  const groups = await validated(nifi, id);
  const validGroups = groups.filter(({ invalidCount }) => invalidCount === 0);
  const valid = drafts.filter(({ root }) => validGroups.some(({ component }) => component.name === root.id));
  for (const group of validGroups) await schedule(nifi, group.id, 'RUNNING');
  const links = await atRest(nifi, id, valid);
  // A processor that stops gives the FlowFiles in its bins back to their queue, where they can be listed.
  await schedule(nifi, id, 'STOPPED');
  await until('stop', async () => {
    const { runningCount, status } = await nifi.json<GroupEntity>('GET', `/process-groups/${id}`);
    return runningCount + status.aggregateSnapshot.activeThreadCount === 0;
  });
  const files = [...(await nifi.takeFiles(OUTPUT))];

  const truthOf = async (draft: Draft): Promise<Truth> => {
    if (!valid.includes(draft)) return { result: { isValid: false }, usedLinks: [] };
    const queued = new Map<string, FlowFile[]>();
    for (const { id, to } of draft.links.filter(({ id }) => links.get(id)!.flowFilesQueued > 0))
      queued.set(to.id, [...(queued.get(to.id) ?? []), ...(await listQueue(nifi, links.get(id)!.id))]);
    const usedLinks = draft.links.map(({ id }) => id).filter((id) => links.get(id)!.flowFilesIn > 0);
    const lines = linesOf(draft, new Map(files.filter(([path]) => path.startsWith(`${draft.root.id}/`))), queued);
    return {
      result: { isValid: true, losesData: draft.losing.some((id) => usedLinks.includes(id)), lines },
      usedLinks,
    };
  };
  const truths = await Promise.all(drafts.map(truthOf));
  await remove(nifi, id);
  return truths;
}

async function upload(nifi: PlainNifi, drafts: readonly Draft[]): Promise<string> {
  const form = new FormData();
  const fields = { groupName: 'flows', positionX: '0', positionY: '0', clientId: 'oracle' };
  for (const [name, value] of Object.entries(fields)) form.set(name, value);
  const processGroups = drafts.map((draft) => draft.contents());
  form.set('file', new Blob([definitionOf({ ...identity('flows'), processGroups })]));
  return (await nifi.json<GroupEntity>('POST', '/process-groups/root/process-groups/upload', form)).id;
}

/** NiFi validates in the background, and validates a processor again once its connections exist. */
async function validated(nifi: PlainNifi, id: string): Promise<GroupEntity[]> {
  let last = '';
  await until(
    'validate',
    async () => {
      const status = await nifi.text('GET', `/flow/process-groups/${id}/status?recursive=true`);
      const [before, now] = [last, (last = String(status.match(/"runStatus":"\w+"/g)))];
      return now === before && !now.includes('Validating');
    },
    500,
  );
  return (await nifi.json<{ processGroups: GroupEntity[] }>('GET', `/process-groups/${id}/process-groups`))
    .processGroups;
}

function schedule(nifi: PlainNifi, id: string, state: 'RUNNING' | 'STOPPED'): Promise<unknown> {
  return nifi.json('PUT', `/flow/process-groups/${id}`, { id, state });
}

function linksIn(group: GroupStatus): Counts[] {
  return [
    ...group.connectionStatusSnapshots.map((each) => each.connectionStatusSnapshot),
    ...group.processGroupStatusSnapshots.flatMap((each) => linksIn(each.processGroupStatusSnapshot)),
  ];
}

/** Gives the counts of each link, by its name, once the sources have given all that they have and nothing moves. */
function atRest(nifi: PlainNifi, id: string, drafts: readonly Draft[]): Promise<Map<string, Counts>> {
  let [last, movedAt] = ['', 0];
  return until(
    'come to rest',
    async () => {
      const askedAt = Date.now();
      const { processGroupStatus } = await nifi.json<{ processGroupStatus: { aggregateSnapshot: GroupStatus } }>(
        'GET',
        `/flow/process-groups/${id}/status?recursive=true`,
      );
      const links = new Map(linksIn(processGroupStatus.aggregateSnapshot).map((link) => [link.name, link]));
      const now = String(
        [...links.values()].map((link) => `${link.name} ${link.flowFilesIn} ${link.flowFilesQueued}`).sort(),
      );
      if (now !== last) [last, movedAt] = [now, Date.now()];
      const isDone = drafts.every((draft) =>
        draft.links.every(({ id, from, to }) => {
          const { flowFilesIn, flowFilesQueued } = links.get(id)!;
          const folder = `${from.node.properties['Input Directory']}/`;
          const files = Object.keys(draft.files).filter((path) => path.startsWith(folder)).length;
          const owed = from.node.type === 'GenerateFlowFile' ? 1 : files;
          return flowFilesIn >= owed && (flowFilesQueued === 0 || draft.resting.has(to.id));
        }),
      );
      return askedAt - movedAt >= (isDone ? STILL_MS : STUCK_MS) && links;
    },
    800,
  );
}

async function listQueue(nifi: PlainNifi, id: string): Promise<FlowFile[]> {
  type Listing = { listingRequest: { id: string; finished: boolean; flowFileSummaries: { uuid: string }[] } };
  const queue = `/flowfile-queues/${id}`;
  const request = `${queue}/listing-requests/${(await nifi.json<Listing>('POST', `${queue}/listing-requests`)).listingRequest.id}`;
  const { flowFileSummaries } = await until('list a queue', async () => {
    const { listingRequest } = await nifi.json<Listing>('GET', request);
    return listingRequest.finished && listingRequest;
  });
  const read = async ({ uuid }: { uuid: string }): Promise<FlowFile> => ({
    attributes: (await nifi.json<{ flowFile: FlowFile }>('GET', `${queue}/flowfiles/${uuid}`)).flowFile.attributes,
    text: await nifi.text('GET', `${queue}/flowfiles/${uuid}/content`),
  });
  return Promise.all(flowFileSummaries.map(read));
}

async function remove(nifi: PlainNifi, id: string): Promise<void> {
  const group = `/process-groups/${id}`;
  await nifi.json('POST', `${group}/empty-all-connections-requests`);
  const { version } = (await nifi.json<GroupEntity>('GET', group)).revision;
  // NiFi refuses until the queues are empty.
  await until('remove the flows', () =>
    nifi.json('DELETE', `${group}?version=${version}&clientId=oracle`).catch(() => undefined),
  );
}
