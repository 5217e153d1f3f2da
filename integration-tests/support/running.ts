import { spawn } from 'node:child_process';
import { EventEmitter, once } from 'node:events';
import { stripVTControlCharacters } from 'node:util';

/** A program that a test talks to while it runs. */
export function running(command: string, args: string[], options: { cwd: string; env: object; detached?: boolean }) {
  const child = spawn(command, args, { ...options, env: options.env as NodeJS.ProcessEnv });
  const events = new EventEmitter();
  let [printed, readTo, hasEnded] = ['', 0, false];
  for (const stream of [child.stdout, child.stderr])
    stream.setEncoding('utf8').on('data', (text) => ((printed += text), events.emit('news')));
  const exitCode = once(child, 'close').then(([code]) => ((hasEnded = true), events.emit('news'), code));
  const output = () => stripVTControlCharacters(printed);
  return {
    child,
    exitCode,
    output,
    /** Waits for text that comes after the last match. */
    async prints(pattern: RegExp) {
      for (;;) {
        const match = pattern.exec(output().slice(readTo));
        if (match) return ((readTo += match.index + match[0].length), match);
        if (hasEnded) throw new Error(`The program ended without printing ${pattern}:\n${output()}`);
        await once(events, 'news');
      }
    },
  };
}
