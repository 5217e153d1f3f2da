import { spawn } from 'node:child_process';
import { Agent } from 'node:http';
import type { ClientHttp2Session } from 'node:http2';
import type { Duplex } from 'node:stream';
import { socketLike } from '../common/socket-like';
import { duplexOver } from './duplex';

/** Carries HTTP over streams that are not sockets. */
export class TunnelAgent extends Agent {
  constructor(private readonly open: () => Duplex) {
    super({ keepAlive: true, maxFreeSockets: 4 });
  }

  override createConnection(): Duplex {
    return this.open();
  }
}

/** The request is not used as it is: Node garbles the batches of strings that its HTTP client writes to one. */
export function dialSession(session: ClientHttp2Session): Duplex {
  const request = session.request({ ':method': 'POST' });
  const stream = duplexOver(request, request, () => request.destroy());
  request.on('data', (chunk) => stream.push(chunk) || request.pause());
  request.on('end', () => stream.push(null));
  request.on('error', (error) => stream.destroy(error));
  request.on('close', () => request.readableEnded || stream.destroy());
  return socketLike(stream);
}

/** Runs a program, such as `ssh`, and talks over its standard input and output. */
export function dialProgram([program, ...args]: readonly [string, ...string[]]): Duplex {
  const child = spawn(program, args, { windowsHide: true });
  const stream = duplexOver(child.stdout, child.stdin, () => child.kill());
  let complaint = '';
  child.stdin.on('error', () => {});
  child.stdout.on('data', (chunk) => stream.push(chunk) || child.stdout.pause());
  child.stderr.on('data', (chunk) => (complaint = `${complaint}${chunk}`.slice(-1000)));
  child.on('error', (error) => stream.destroy(error));
  child.on('close', (code) =>
    code === 0 ? stream.push(null) : stream.destroy(new Error(complaint.trim() || `${program} ended`)),
  );

  // An idle connection must not keep the process alive.
  const handles = [child, child.stdin, child.stdout, child.stderr] as unknown as NodeJS.RefCounted[];
  return Object.assign(socketLike(stream), {
    ref: () => handles.forEach((handle) => handle.ref()),
    unref: () => handles.forEach((handle) => handle.unref()),
  });
}
