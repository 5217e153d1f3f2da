import { checkKind, checkOptions, FLAG, TEXTS } from '../common/options';
import { counted, listed } from '../common/text';
import type { MatchOptions, Mismatch, OutputFile, OutputValidator } from './validator';

/** These lines, each as often as it is given, in any order and spread over any files. A line ends in LF or CRLF. */
export class LinesOutputValidator implements OutputValidator {
  readonly atLeast: boolean;
  readonly #lines: readonly string[];

  constructor(lines: readonly string[], options: MatchOptions = {}) {
    checkOptions('LinesOutputValidator', options, { atLeast: FLAG });
    checkKind('The lines of LinesOutputValidator', lines, TEXTS);
    this.atLeast = options.atLeast ?? false;
    this.#lines = [...lines];
  }

  async validate(files: readonly OutputFile[]): Promise<Mismatch | undefined> {
    const owed = new Map<string, number>();
    const add = (line: string, count: number): unknown => owed.set(line, (owed.get(line) ?? 0) + count);
    for (const line of this.#lines) add(line, 1);
    let total = 0;
    for (const file of files) {
      const lines = (await file.text()).split(/\r?\n/);
      if (lines.at(-1) === '') lines.pop();
      for (const line of lines) add(line, -1);
      total += lines.length;
    }
    const listing = (label: string, sign: number): string => {
      const lines = [...owed].filter(([, count]) => count * sign > 0);
      const show = ([line, count]: [string, number]): string =>
        JSON.stringify(line) + (count * sign > 1 ? ` (${count * sign} times)` : '');
      return lines.length === 0 ? '' : `; ${label}: ${listed(lines.map(show))}`;
    };
    const differences = listing('missing', 1) + (this.atLeast ? '' : listing('not expected', -1));
    if (differences === '') return undefined;
    const wanted = listed(this.#lines.map((line) => JSON.stringify(line)));
    return {
      expected: `${this.atLeast ? 'at least' : 'exactly'} ${counted(this.#lines.length, 'line')}: ${wanted}`,
      received: `${counted(total, 'line')} in ${counted(files.length, 'file')}${differences}`,
    };
  }
}
