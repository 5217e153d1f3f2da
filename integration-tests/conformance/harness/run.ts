import type { Deployment, ReceivedFlowFile, ReceiveOptions, TestCluster } from 'nifi-testkit';
import { PATIENT } from '../../support/targets';
import { logsUntil, type Suite } from './case';
import {
  CASE,
  IN,
  inputsOf,
  OUT,
  place,
  processorOf,
  putFile,
  RELATIONSHIP,
  flowOfCases,
  type Placed,
} from './case-flow';
import { steadyAttributes, steadyContent, steadyText } from './volatile';

const MARKER = 'marker';

/** What each case came to on one engine, by title. */
export async function runCases(cluster: TestCluster, { type, cases }: Suite) {
  const placed = place(cases);
  const deployment = await start(cluster, type, placed);
  const rounds = [await receive(deployment)];
  const answers = new Map(placed.map((each) => [each, [] as unknown[]]));
  for (let round = 0; placed.some(({ steps }) => steps?.[round]); round++) {
    for (const each of placed.filter(({ steps }) => steps?.[round])) {
      const put = (path: string, content: string | Uint8Array) => putFile(cluster, `${each.dir}/${path}`, content);
      answers.get(each)!.push(await each.steps![round]!({ cluster, deployment, put, name: each.name, dir: each.dir }));
    }
    rounds.push(await receive(deployment));
  }
  const stray = rounds.flat().find(({ attributes }) => !placed.some(({ name }) => name === attributes[CASE]));
  if (stray)
    throw new Error(`A FlowFile belongs to no case; see forgetsAttributes: ${JSON.stringify(stray.attributes)}`);

  const files = await Promise.all(
    (await cluster.readOutput()).map(async (file) => `${steadyText(file.name)}: ${steadyContent(await file.bytes())}`),
  );
  const outcomeOf = (each: Placed) => ({
    flowFiles: rounds.flatMap((flowFiles, round) => flowFilesOf(each, flowFiles, round)),
    files: files.filter((file) => file.startsWith(`${each.name}/`)).sort(),
    answers: steadyText(JSON.stringify(answers.get(each), undefined, 1)),
  });
  return new Map(placed.map((each) => [each.title, outcomeOf(each)]));
}

/** The titles of the throwing cases that logged an error and gave out nothing. */
export async function runThrowing(cluster: TestCluster, { type, throwing = {} }: Suite) {
  const placed = place(throwing);
  if (placed.length === 0) return [];
  const deployment = await start(cluster, type, placed, '1 hour');
  const complainers = (logs: readonly { component?: string; level: string }[]) =>
    placed.filter(({ name }) => logs.some(({ component, level }) => component === name && level === 'error'));
  const failed = complainers(await logsUntil(deployment, (logs) => complainers(logs).length === placed.length));
  const left = await receive(deployment, { atLeast: 1 });
  return failed
    .filter(({ name }) => !left.some(({ attributes }) => attributes[CASE] === name))
    .map(({ title }) => title);
}

/** What is wrong with each of the invalid configurations, by type and title. One flow holds them all. */
export async function runInvalid(cluster: TestCluster, suites: readonly Suite[]) {
  const all = suites.flatMap(({ type, invalid }) =>
    Object.entries(invalid).map(([title, properties]) => ({ type, title: `${type}: ${title}`, properties })),
  );
  const placed = all.map((each, index) => ({ ...each, name: `case${index}`, dir: '/tmp/output' }));
  const problems = await cluster.validateFlow(placed.map((each) => processorOf(each.type, each)));
  return new Map(placed.map(({ title, name }) => [title, problems.filter(({ component }) => component === name)]));
}

async function start(cluster: TestCluster, type: string, cases: readonly Placed[], penaltyDuration?: string) {
  await prepare(cluster, cases);
  const deployment = await cluster.deployFlow(flowOfCases(type, cases, penaltyDuration), {
    name: 'engine',
    allowErrors: [{ message: /./ }],
  });
  const inputs = cases.flatMap(inputsOf);
  if (inputs.length > 0) await deployment.send(IN, inputs);
  return deployment;
}

/** A marker goes out with the rest, so that an empty answer has also come the whole way. */
async function receive(deployment: Deployment, options: ReceiveOptions = {}) {
  await deployment.send(OUT, { attributes: { [CASE]: MARKER } });
  // Which files a source leaves is part of what the cases compare.
  const flowFiles = await deployment.receive(OUT, { ...options, ...PATIENT, waiting: ['/tmp/'] });
  return flowFiles.filter(({ attributes }) => attributes[CASE] !== MARKER);
}

async function prepare(cluster: TestCluster, cases: readonly Placed[]) {
  // A check waits for a source that lags behind its files only while /tmp/input holds one.
  await cluster.putTestData('');
  for (const { dir, files = {} } of cases) {
    // A folder is made by moving a file through it.
    await putFile(cluster, `${dir}/.folder`, '');
    await cluster.renameFile(`${dir}/.folder`, '/tmp/resources/.folder');
    for (const [path, content] of Object.entries(files)) await putFile(cluster, `${dir}/${path}`, content);
  }
}

/** Sorted, because NiFi promises no order across relationships or within a commit. */
function flowFilesOf({ name, view }: Placed, all: readonly ReceivedFlowFile[], round: number) {
  const flowFiles = all
    .filter(({ attributes }) => attributes[CASE] === name)
    .map(({ attributes: { [RELATIONSHIP]: relationship, ...attributes }, content }) => ({
      round,
      relationship,
      attributes: steadyAttributes(attributes),
      content: view ? view(content) : steadyContent(content),
    }));
  const keyOf = ({ attributes, relationship, content }: (typeof flowFiles)[number]) =>
    JSON.stringify([attributes['filename'], relationship, attributes, content]);
  return flowFiles.sort((first, second) => (keyOf(first) < keyOf(second) ? -1 : 1));
}
