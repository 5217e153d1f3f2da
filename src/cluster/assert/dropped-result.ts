import { readFile } from 'node:fs/promises';
import { fileURLToPath } from 'node:url';
import { TestkitError } from '../../common/errors';
import { withoutOwnFrames } from '../../common/stack';

const PLACE = /^ +at (?:.*? \(|async )?(.+?)(?:\?.*)?:(\d+):\d+\)?$/m;
/** A call that starts a statement, with or without `await`. The text before it ends a statement or opens a block. */
const STATEMENT = /(?:^|[;{}]|(?<![,=([?:>&|!+]|\breturn|\bawait)\n)\s*(?:await\s+|void\s+)?[\w$.]+\s*\.$/;
const COMMENT = /(?<=^|\s)(?:\/\/.*|\/\*[^]*?\*\/)/g;

/**
 * Whether the `checkOutput` call that made `caller` is a statement of its own, so that nothing reads its result. A
 * program cannot see what becomes of a boolean, so this reads the call in its source file, as `node:assert` does.
 */
export async function isResultDropped(caller: Error): Promise<boolean> {
  const [, file = '', line] = PLACE.exec(withoutOwnFrames(caller.stack ?? '')) ?? [];
  const source = await readFile(file.startsWith('file:') ? fileURLToPath(file) : file, 'utf8').catch(() => '');
  return dropsResultAt(source, Number(line));
}

/** Where a runner's stack has the lines of the compiled file, the answer is yes only if it is so for every call. */
export function dropsResultAt(source: string, line: number): boolean {
  const code = source.replace(COMMENT, (comment) => comment.replace(/.+/g, '')).replace(/[ \t\r]+$/gm, '');
  const calls = [...code.matchAll(/(?<=\.)checkOutput\(/g)].map(({ index }) => {
    const before = code.slice(0, index);
    const isChained = /^[^;]*?\)\s*\.then\(/.test(code.slice(index));
    return { line: before.split('\n').length, isDropped: STATEMENT.test(before.replace(/\n+/g, '\n')) && !isChained };
  });
  const here = calls.filter((call) => call.line === line);
  return calls.length > 0 && (here.length > 0 ? here : calls).every(({ isDropped }) => isDropped);
}

export function droppedResult({ message, details }: TestkitError): TestkitError {
  const advice = 'The test ignores what checkOutput gives. Write `await cluster.assertOutput()`.';
  return new TestkitError('CHECK_FAILED', `${message}\n${advice}`, { details });
}
