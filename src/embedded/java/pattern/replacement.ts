import { excerpt, JavaException } from '../errors';
import { Scanner } from '../scanner';
import { readGroupNumber } from './parse';

/** Java's replacement string as literal texts and the numbers of groups. */
export function parseReplacement(
  replacement: string,
  groupCount: number,
  groupNames: ReadonlyMap<string, number>,
): (string | number)[] {
  const fail = (reason: string): never => {
    throw new JavaException(`The replacement ${excerpt(replacement)} ${reason}`);
  };
  const scanner = new Scanner(replacement);
  const parts: (string | number)[] = [];
  while (!scanner.atEnd) {
    const [, plain, escaped, digit, name] =
      scanner.match(/([^\\$]+)|\\([^])|\$(\d)|\$\{([a-zA-Z][a-zA-Z\d]*)\}/y) ??
      fail(scanner.sees('$') ? 'has a "$" that names no group; write "\\$" for a dollar sign' : 'ends in a backslash');
    if (name) parts.push(groupNames.get(name) ?? fail(`names the group ${name}, which the pattern lacks`));
    else if (!digit) parts.push(plain ?? escaped!);
    else if (Number(digit) > groupCount) fail(`names group ${digit}, but the pattern has ${groupCount}`);
    else parts.push(readGroupNumber(scanner, Number(digit), groupCount));
  }
  return parts;
}
