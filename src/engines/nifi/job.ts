import { poll } from '../../common/poll';
import { STEP_TIMEOUT_MS } from './imported-flow';
import type { Rest } from './rest';

/** Work that NiFi does in the background. */
export interface Job {
  readonly id: string;
  readonly finished: boolean;
}

interface JobRequest {
  readonly path: string;
  /** The field under which NiFi's answers have the job. */
  readonly field: string;
  readonly body?: object;
  /** The message if it does not finish. */
  readonly late: string;
}

/** Submits a job, waits until it has finished, and deletes it from NiFi. */
export async function runJob<Result extends Job>(rest: Rest, { path, field, body, late }: JobRequest): Promise<Result> {
  const ask = async (method: string, url: string, entity?: object): Promise<Result> =>
    (await rest.call<Record<string, Result>>(method, url, entity))[field]!;
  let job = await ask('POST', path, body);
  const url = `${path}/${job.id}`;
  await poll(
    async () => job.finished || (job = await ask('GET', url)).finished,
    STEP_TIMEOUT_MS,
    () => late,
  );
  await rest.call('DELETE', url);
  return job;
}
