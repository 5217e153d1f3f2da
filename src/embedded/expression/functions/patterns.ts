import { catching } from '../../java/errors';
import { compileJavaRegex, type JavaRegex } from '../../java/regex';
import { type Method, method, present } from './define';

function test(apply: (regex: JavaRegex, text: string) => boolean): Method {
  const check = (pattern?: string | null): unknown =>
    pattern !== undefined && compileJavaRegex(present(pattern, 'the pattern'));
  return method({ on: 'STRING', takes: ['STRING'], gives: 'BOOLEAN', ifNull: false, check }, (text, [argument]) => {
    const pattern = argument();
    return pattern !== null && apply(compileJavaRegex(pattern), text);
  });
}

function replacing(which: 'replaceAll' | 'replaceFirst'): Method {
  // NiFi compiles this pattern only when it runs, so a syntax error waits until then. A refusal need not.
  const check = (pattern?: string | null): unknown =>
    pattern && catching<unknown>(() => compileJavaRegex(pattern), String);
  return method({ on: 'STRING', takes: ['STRING', 'STRING'], gives: 'STRING', check }, (text, args) => {
    const [pattern, replacement] = [args[0](), args[1]()];
    const regex = compileJavaRegex(present(pattern, 'the pattern'));
    if (replacement === null && which === 'replaceAll' && !regex.find(text)) return text;
    return regex[which](text, present(replacement, 'the replacement'));
  });
}

export const PATTERN_METHODS: Record<string, Method> = {
  find: test((regex, text) => regex.find(text) !== undefined),
  matches: test((regex, text) => regex.matches(text)),
  replaceAll: replacing('replaceAll'),
  replaceFirst: replacing('replaceFirst'),
};
