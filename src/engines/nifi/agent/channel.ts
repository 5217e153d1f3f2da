import { createInterface } from 'node:readline';
import type { Duplex } from 'node:stream';
import { TestkitError } from '../../../common/errors';
import type { EngineContainer } from '../../driver';
import { AGENT_PORT, tokenOf } from './boot';

interface Answer {
  readonly id: string;
  readonly result?: unknown;
  readonly error?: string;
}

interface Line {
  readonly socket: Duplex;
  readonly waiting: Map<string, (answer: Answer | undefined) => void>;
}

/** Asks the agent in NiFi's JVM to run the commands in jvm-agent/nifitestkit/commands. A closed socket is opened again. */
export class AgentChannel {
  readonly #container: Pick<EngineContainer, 'connect' | 'hostname'>;
  #line: Promise<Line> | undefined;
  #requests = 0;

  constructor(container: Pick<EngineContainer, 'connect' | 'hostname'>) {
    this.#container = container;
  }

  /** `command` is the simple name of a Java class. */
  ask<Result>(command: string, ...parameters: readonly (string | number)[]): Promise<Result> {
    return this.askWith(command, parameters);
  }

  /** For more parameters than a call can spread. */
  async askWith<Result>(command: string, parameters: readonly (string | number)[]): Promise<Result> {
    const { socket, waiting } = await (this.#line ??= this.#open());
    const id = String(this.#requests++);
    const answer = await new Promise<Answer | undefined>((resolve) => {
      if (socket.destroyed) return resolve(undefined);
      waiting.set(id, resolve);
      socket.write(`${[id, command, ...parameters].map(encodeURIComponent).join(' ')}\n`);
    });
    if (!answer) throw new TestkitError('DISCONNECTED', "The connection to the agent in NiFi's JVM has closed.");
    if (answer.error === undefined) return answer.result as Result;
    throw new TestkitError('ENGINE_FAILED', `The agent in NiFi's JVM could not run ${command}: ${answer.error}`);
  }

  async #open(): Promise<Line> {
    const socket = await this.#container.connect(AGENT_PORT).catch((error: unknown) => {
      this.#line = undefined;
      throw error;
    });
    const waiting: Line['waiting'] = new Map();
    createInterface({ input: socket })
      .on('line', (text) => {
        const answer = JSON.parse(text) as Answer;
        waiting.get(answer.id)?.(answer);
        waiting.delete(answer.id);
      })
      .on('error', () => socket.destroy())
      .on('close', () => socket.destroy());
    socket.once('close', () => {
      this.#line = undefined;
      for (const resolve of waiting.values()) resolve(undefined);
    });
    socket.write(tokenOf(this.#container.hostname));
    return { socket, waiting };
  }
}
