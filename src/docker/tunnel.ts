import { spawn } from 'node:child_process';
import { Agent } from 'node:http';
import { Duplex } from 'node:stream';

/** Makes each connection by running a program, such as `ssh`, and talking over its standard input and output. */
export class TunnelAgent extends Agent {
  constructor(private readonly command: readonly [string, ...string[]]) {
    super({ keepAlive: true, maxFreeSockets: 4 });
  }

  override createConnection(): Duplex {
    const [program, ...args] = this.command;
    const child = spawn(program, args);
    const socket = new Duplex({
      read: () => child.stdout.resume(),
      write: (chunk: Buffer, _, done) => child.stdin.write(chunk, () => done()),
      final: (done) => child.stdin.end(() => done()),
      destroy: (error, done) => {
        child.kill();
        done(error);
      },
    });
    let complaint = '';
    const fail = (message: string): void => void socket.destroy(Object.assign(new Error(message), { code: 'ETUNNEL' }));
    child.stdin.on('error', () => {});
    child.stdout.on('data', (chunk) => socket.push(chunk) || child.stdout.pause());
    child.stderr.on('data', (chunk) => (complaint = `${complaint}${chunk}`.slice(-1000)));
    child.on('error', (error) => fail(error.message));
    child.on('close', (code) => (code === 0 ? socket.push(null) : fail(complaint.trim() || `${program} ended`)));

    // The agent treats it as a socket, and an idle one must not keep the process alive.
    const handles = [child, child.stdin, child.stdout, child.stderr] as unknown as NodeJS.RefCounted[];
    return Object.assign(socket, {
      ref: () => handles.forEach((handle) => handle.ref()),
      unref: () => handles.forEach((handle) => handle.unref()),
      setKeepAlive: () => socket,
      setTimeout: () => socket,
    });
  }
}
