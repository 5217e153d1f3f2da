import { createHash, randomBytes } from 'node:crypto';
import {
  GetFile,
  InputPort,
  LogAttribute,
  PutFile,
  RemoteProcessGroup,
  UpdateAttribute,
  type ExpectedContent,
  type Flow,
  type FlowSource,
} from 'nifi-testkit';

export interface Input {
  readonly size: number;
  readonly expected: ExpectedContent;
  /** Text, or the chunks of a file too large for that. */
  content(): string | AsyncIterable<Uint8Array>;
}

/** What one test does. Its inputs differ from test to test. */
export interface Workload {
  /** In the order of deployment. The first writes the output, and the last reads the input. */
  readonly flows: readonly { readonly name: string; readonly flow: FlowSource }[];
  inputs(): Input[];
}

function texts(count: number): () => Input[] {
  const one = (text: string): Input => ({ size: text.length, expected: text, content: () => text });
  return () => Array.from({ length: count }, () => one(randomBytes(16).toString('hex')));
}

function gigabyte(): Input[] {
  const [chunk, count] = [randomBytes(1 << 20), 1024];
  const hash = createHash('sha256');
  for (let index = 0; index < count; index++) hash.update(chunk);
  async function* content(): AsyncGenerator<Uint8Array> {
    for (let index = 0; index < count; index++) yield chunk;
  }
  return [{ size: chunk.length * count, expected: { sha256: hash.digest('hex') }, content }];
}

/** Flows with another `mark` differ in every processor. */
export function chain(processors: number, mark = ''): FlowSource {
  let flow: Flow<'success'> = GetFile('/tmp/input');
  for (let step = 2; step < processors; step++) flow = flow.to(UpdateAttribute({ step: `${step}${mark}` }));
  return flow.to(PutFile('/tmp/output'));
}

const chained = (processors: number): Workload['flows'] => [{ name: 'flow', flow: chain(processors) }];

const port = InputPort('from-edge', RemoteProcessGroup('http://nifi:8080/nifi'));

export const WORKLOADS = {
  simple: {
    flows: [{ name: 'flow', flow: GetFile('/tmp/input').to(LogAttribute()).to(PutFile('/tmp/output')) }],
    inputs: texts(1),
  },
  'site-to-site': {
    flows: [
      { name: 'nifi', flow: port.to(PutFile('/tmp/output')) },
      { name: 'edge', flow: GetFile('/tmp/input').to(port) },
    ],
    inputs: texts(1),
  },
  '20 processors': { flows: chained(20), inputs: texts(1) },
  '200 processors': { flows: chained(200), inputs: texts(1) },
  '1,000 files': { flows: chained(2), inputs: texts(1000) },
  '10,000 files': { flows: chained(2), inputs: texts(10_000) },
  '1 GB': { flows: chained(2), inputs: gigabyte },
} as const satisfies Record<string, Workload>;

export type WorkloadName = keyof typeof WORKLOADS;
