import { simpleName } from '../../flow/graph';
import type { PropertyType } from '../types';

const WORD = /\p{Lu}{2,}s?(?!\p{Ll})|\p{Lu}?\p{Ll}+|\p{L}|\d+/gu;

/** `sslContextService` for `SSL Context Service`, and `includeZeroRecordFlowFiles` with its inner capital. */
export function camelCase(text: string): string {
  const plain = text.replace(/\(s\)|'s\b/g, 's').replaceAll('OAuth', 'Oauth');
  const words = (plain.match(WORD) ?? []).map((word) => word.toLowerCase());
  return words.map((word, index) => (index === 0 ? word : capitalize(word))).join('');
}

function capitalize(word: string): string {
  return word.charAt(0).toUpperCase() + word.slice(1);
}

/** Options go by display name, as in NiFi's UI. Where two properties share one, the later goes by its own name. */
export function nameOptions(properties: readonly PropertyType[]): Map<string, PropertyType> {
  const taken = new Set(['', 'dynamicProperties']);
  return new Map(
    properties.map((property) => [
      claim(taken, camelCase(property.displayName ?? property.name), camelCase(property.name) || 'property'),
      property,
    ]),
  );
}

/** A factory goes by its simple class name. Where two types share one, the later also has its package's last part. */
export function nameFactory(type: string, taken: Set<string>): string {
  const identifier = (text: string): string => capitalize(text.replace(/[^\p{L}\d_$]|^(?=\d)|^$/gu, '_'));
  const name = identifier(simpleName(type));
  return claim(taken, name, identifier(type.split('.').at(-2) ?? '') + name);
}

function claim(taken: Set<string>, preferred: string, fallback: string): string {
  let name = taken.has(preferred) ? fallback : preferred;
  for (let number = 2; taken.has(name); number++) name = `${fallback}${number}`;
  taken.add(name);
  return name;
}
