import type { Duplex } from 'node:stream';

/** Puts each message's length before it. Messages that follow one in the same turn share a write, which every hop pays for. */
export class FrameWriter {
  readonly #stream: Duplex;
  #later: Buffer[] | undefined;

  constructor(stream: Duplex) {
    this.#stream = stream;
  }

  write(body: Uint8Array): void {
    const frame = Buffer.allocUnsafe(4 + body.length);
    frame.writeUInt32BE(body.length);
    frame.set(body, 4);
    if (this.#later) return void this.#later.push(frame);
    this.#later = [];
    void Promise.resolve().then(() => this.flush());
    this.#stream.write(frame);
  }

  flush(): void {
    const frames = this.#later ?? [];
    this.#later = undefined;
    if (frames.length > 0 && !this.#stream.destroyed) this.#stream.write(Buffer.concat(frames));
  }
}

/** Calls `onFrame` with each message. A large message is joined once, when its last chunk is in. */
export function readFrames(stream: Duplex, onFrame: (body: Buffer) => void): void {
  let chunks: Buffer[] = [];
  let length = 0;
  let needed = 4;
  stream.on('data', (chunk: Buffer) => {
    chunks.push(chunk);
    length += chunk.length;
    if (length < needed) return;
    let rest = chunks.length === 1 ? chunk : Buffer.concat(chunks);
    for (;;) {
      needed = rest.length < 4 ? 4 : 4 + rest.readUInt32BE();
      if (rest.length < needed) break;
      onFrame(rest.subarray(4, needed));
      rest = rest.subarray(needed);
    }
    chunks = rest.length === 0 ? [] : [rest];
    length = rest.length;
  });
}
