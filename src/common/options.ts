import { TestkitError } from './errors';
import { didYouMean, quoted } from './suggest';

/** The compiler catches a misspelled option only in TypeScript, and Jest does not run the compiler. */
export function checkOptions(owner: string, options: object, known: readonly string[]): void {
  const unknown = Object.keys(options).find((name) => !known.includes(name));
  if (unknown === undefined) return;
  const hint = didYouMean(unknown, known) || ` It has ${quoted(known)}.`;
  throw new TestkitError('BAD_ARGUMENT', `${owner} has no option "${unknown}".${hint}`);
}

/** A copy without the undefined fields. */
export function defined<T extends object>(fields: T): T {
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined)) as T;
}
