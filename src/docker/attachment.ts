import type { Socket } from 'node:net';
import { PassThrough, type Duplex } from 'node:stream';
import type { Api } from './api';
import { duplexOver } from './duplex';

/** Splits the one stream on which the daemon carries a process's input and both its outputs. */
export class Attachment {
  readonly stdio: Duplex;
  readonly stderr = new PassThrough();
  private readonly closed: Promise<void>;
  private throttled = true;

  constructor(
    api: Api,
    private readonly socket: Duplex,
  ) {
    // A lost connection shows as the end of the output; the process's exit tells why.
    this.stdio = duplexOver(socket, socket, () => socket.destroy());
    const stdout = { write: (chunk: Buffer) => this.stdio.push(chunk) || !this.throttled || socket.pause() };
    api.client.modem.demuxStream(socket, stdout as unknown as NodeJS.WritableStream, this.stderr);
    // A remote daemon's host may go down without closing the connection.
    (socket as Partial<Socket>).setKeepAlive?.(true, 5000);
    socket.on('error', () => {}).on('end', () => socket.destroy());
    this.closed = new Promise((resolve) =>
      socket.once('close', () => {
        this.stdio.push(null);
        this.stderr.end();
        resolve();
      }),
    );
  }

  /** Resolves when all the output has arrived, whether or not anyone reads it. */
  drain(): Promise<void> {
    this.throttled = false;
    this.socket.resume();
    return this.closed;
  }

  close(): void {
    this.socket.destroy();
  }
}
