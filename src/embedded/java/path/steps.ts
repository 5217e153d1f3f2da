import { JavaException } from '../errors';
import { CONTROLS } from '../escapes';
import type { JsonValue } from '../json';

/** Jayway's `InvalidPathException`. Inside a filter it only makes the filter false. */
export class InvalidPath extends JavaException {}

/** Jayway's `PathNotFoundException`. */
export class PathNotFound extends InvalidPath {}

export type Filter = (item: JsonValue, root: JsonValue) => boolean;

export type Step =
  | { readonly kind: 'keys'; readonly keys: readonly string[] }
  | { readonly kind: 'indexes'; readonly indexes: readonly number[] }
  | { readonly kind: 'slice'; readonly from: number | undefined; readonly to: number | undefined }
  | { readonly kind: 'wildcard' | 'scan' }
  | { readonly kind: 'filter'; readonly accepts: Filter }
  | { readonly kind: 'function'; readonly name: string };

export interface Path {
  readonly text: string;
  readonly steps: readonly Step[];
  /** How many of the first steps each lead to at most one value. */
  readonly definiteSteps: number;
}

export function isDefinite(path: Path): boolean {
  return path.definiteSteps === path.steps.length;
}

/** Undoes the backslashes in a quoted key or string. */
export function unquote(quoted: string): string {
  return quoted.slice(1, -1).replace(/\\(?:u(.{0,4})|(.))/gs, (_, hex: string | undefined, other: string) => {
    if (hex === undefined) return CONTROLS[other] ?? other;
    if (hex.length === 4 && /[^\da-f]/i.test(hex)) throw new JavaException(`\\u${hex} is not a valid escape`);
    return hex.length === 4 ? String.fromCharCode(parseInt(hex, 16)) : '';
  });
}

export const QUOTED = String.raw`'(?:[^'\\]|\\[^])*'|"(?:[^"\\]|\\[^])*"`;
