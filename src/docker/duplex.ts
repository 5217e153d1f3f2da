import { Duplex, type Readable, type Writable } from 'node:stream';

/** Writes buffers to `sink`, and resumes `source` when it wants more. The caller pushes to it, and reports errors. */
export function duplexOver(source: Readable, sink: Writable, close: () => void): Duplex {
  return new Duplex({
    read: () => source.resume(),
    write: (chunk: Buffer, _, done) => (chunk.length > 0 ? sink.write(chunk, () => done()) : done()),
    final: (done) => sink.end(() => done()),
    destroy: (error, done) => {
      close();
      done(error);
    },
  });
}
