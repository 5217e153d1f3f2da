import { epochMs } from '../../common/real-time';

const MAX_KEPT_BYTES = 64 * 1024 * 1024;

/** What the test has put into its cluster. A golden folder keeps the ids and times in it, since no run made them. */
export class Given {
  readonly realStartMs = epochMs();
  readonly clockStartMs: number;
  readonly #pieces: (string | Uint8Array)[] = [];
  #bytes = 0;

  constructor(clockStartMs: number) {
    this.clockStartMs = clockStartMs;
  }

  /** It only keeps a reference, so a test with no golden folder pays nothing. */
  note(piece: unknown): void {
    if (typeof piece !== 'string' && !(piece && ArrayBuffer.isView(piece))) return;
    const { length } = piece as Uint8Array;
    if (this.#bytes + length > MAX_KEPT_BYTES) return;
    this.#bytes += length;
    this.#pieces.push(piece as Uint8Array);
  }

  texts(): string[] {
    return this.#pieces.map((piece) => (typeof piece === 'string' ? piece : Buffer.from(piece).toString('latin1')));
  }
}
