import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { basename, join, relative, resolve } from 'node:path';
import { codeOf, messageOf, TestkitError } from '../../common/errors';
import type { Attachment } from '../../engines/engine';

const MAX_MB = 512;
/** What tools leave beside Python code. */
const LEFT_OUT = /^(\..*|__pycache__|__MACOSX|node_modules)$/;

/**
 * The files of the option `python`, named by their places in NiFi's folder of Python extensions. A file or a package
 * goes there whole, and any other folder gives what it holds.
 */
export function readPythonFiles(paths: readonly string[]): Attachment[] {
  const files = new Map<string, Attachment>();
  let bytes = 0;
  const add = (path: string, name: string): void => {
    const stats = statSync(path);
    if (stats.isDirectory()) {
      const isEnvironment = existsSync(join(path, 'pyvenv.cfg'));
      for (const each of isEnvironment ? [] : readdirSync(path).sort())
        if (!LEFT_OUT.test(each)) add(join(path, each), name === '' ? each : `${name}/${each}`);
    } else if (stats.isFile()) {
      if ((bytes += stats.size) > MAX_MB * 2 ** 20)
        throw refusal(`has over ${MAX_MB} MB of files. Put large dependencies into an image`);
      const file = { kind: 'python', name, origin: relative('', path), content: readFileSync(path) } as const;
      const other = files.get(name);
      if (other && !file.content.equals(other.content))
        throw refusal(`has both ${other.origin} and ${file.origin}, and NiFi's one folder can hold only one "${name}"`);
      files.set(name, file);
    }
  };
  for (const path of paths) {
    try {
      const isWhole = statSync(path).isFile() || existsSync(join(path, '__init__.py'));
      add(path, isWhole ? basename(resolve(path)) : '');
    } catch (cause) {
      if (codeOf(cause) === 'BAD_ARGUMENT') throw cause;
      throw new TestkitError('BAD_ARGUMENT', `Could not read the Python code in ${path}: ${messageOf(cause)}`, {
        cause,
      });
    }
  }
  if (paths.length > 0 && ![...files.keys()].some((name) => /\.(py|whl)$/.test(name)))
    throw refusal(`has no .py or .whl file in ${paths.join(', ')}`);
  return [...files.values()];
}

function refusal(problem: string): TestkitError {
  return new TestkitError('BAD_ARGUMENT', `The option "python" ${problem}.`);
}
