import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { setTimeout as sleep } from 'node:timers/promises';

/** A NiFi as its image starts it, with nothing of the kit in it. It uses the `docker` command and NiFi's REST API alone. */

export const PLAIN_IMAGE = 'nifi-testkit/nifi:2.3.0';
const DEADLINE_MS = 300_000;
/** Hundreds of idle processors that each look for work every 10 ms would take up the machine. */
const IDLE_REST = 'nifi.bored.yield.duration=40 millis';
/** The container ends with its standard input, and so with this process. */
const START = `echo '${IDLE_REST}' >> conf/nifi.properties; ../scripts/start.sh > /dev/null & cat`;

async function docker(args: readonly string[], input = ''): Promise<string> {
  const running = promisify(execFile)('docker', args, { maxBuffer: Infinity });
  running.child.stdin!.end(input);
  return (await running).stdout;
}

/** Asks until there is an answer. */
export async function until<T>(what: string, ask: () => Promise<T | false | undefined>, restMs = 250): Promise<T> {
  for (const deadline = Date.now() + DEADLINE_MS; Date.now() < deadline; await sleep(restMs)) {
    const answer = await ask();
    if (answer) return answer;
  }
  throw new Error(`The plain NiFi did not ${what} in ${DEADLINE_MS} ms.`);
}

export class PlainNifi implements AsyncDisposable {
  readonly #name = `nifi-testkit-oracle-${process.pid}`;
  readonly #process;
  #url = '';

  constructor() {
    const options = ['--rm', '-i', '--name', this.#name, '-p', '127.0.0.1::8080', '-e', 'NIFI_WEB_HTTP_HOST=0.0.0.0'];
    this.#process = execFile('docker', ['run', ...options, '--entrypoint', 'sh', PLAIN_IMAGE, '-c', START]);
  }

  async ready(): Promise<void> {
    const address = await until('start', async () => {
      if (this.#process.exitCode !== null) throw new Error(`Docker could not run ${PLAIN_IMAGE}.`);
      return docker(['port', this.#name, '8080']).catch(() => undefined);
    });
    this.#url = `http://${address.trim()}/nifi-api`;
    // Docker accepts and closes each connection until NiFi listens, and then Node's `fetch` may never settle.
    const ask = (): Promise<Response> =>
      fetch(`${this.#url}/process-groups/root`, { signal: AbortSignal.timeout(3000) });
    await until('answer', async () => (await ask().catch(() => undefined))?.ok);
  }

  async text(method: string, path: string, body?: object): Promise<string> {
    const sent =
      body instanceof FormData
        ? { body }
        : body && { body: JSON.stringify(body), headers: { 'content-type': 'application/json' } };
    const response = await fetch(this.#url + path, { method, signal: AbortSignal.timeout(DEADLINE_MS), ...sent });
    const text = await response.text();
    if (!response.ok) throw new Error(`${method} ${path} gave ${response.status}: ${text}`);
    return text;
  }

  async json<T>(method: string, path: string, body?: object): Promise<T> {
    return JSON.parse(await this.text(method, path, body)) as T;
  }

  /** Paths and texts must be free of quotes. */
  async writeFiles(files: Readonly<Record<string, string>>): Promise<void> {
    const script = Object.entries(files).map(
      ([path, text]) => `f='${path}'; mkdir -p "\${f%/*}"; printf %s '${text}' > "$f"`,
    );
    await docker(['exec', '-i', this.#name, 'sh', '-e'], script.join('\n'));
  }

  /** Gives the texts of the files below a folder, which must not be empty ones, and removes them. */
  async takeFiles(folder: string): Promise<Map<string, string>> {
    const script = `mkdir -p ${folder} && cd ${folder} && { grep -rzZ '' || true; } && rm -rf ./*`;
    const parts = (await docker(['exec', this.#name, 'sh', '-c', script])).split('\0');
    return new Map(parts.flatMap((text, index) => (index % 2 === 1 ? [[parts[index - 1]!, text] as const] : [])));
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await docker(['rm', '--force', '--volumes', this.#name]);
  }
}
