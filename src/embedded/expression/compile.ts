import { didYouMean } from '../../common/suggest';
import { JavaException, refusal } from '../java/errors';
import { parseLong } from '../java/numbers';
import { cast } from './casts';
import { METHODS, SELECTORS, SOURCES } from './functions';
import { checkArity } from './functions/define';
import { isLaterFunction, rejectLaterFunction } from './functions/later';
import { cutAt, findRanges, halveTrailingDollars } from './ranges';
import { lookUp } from './scope';
import * as selectors from './selectors';
import { type Call, type Chain, type Syntax, SyntaxReader } from './syntax';
import { constant, type Place, type Term } from './term';

/** Compiles one `${…}`. Throws a `JavaException` where NiFi finds it invalid. */
export function compileTerm(text: string, at: Place): Term {
  return compileChain(new SyntaxReader(text).read(at.depth, at.nifiVersion), deeper(at), true);
}

function deeper(at: Place): Place {
  return { ...at, depth: at.depth + 1 };
}

function compileChain({ subject, calls }: Chain, at: Place, isOutermost: boolean): Term {
  const isSelector = subject.kind === 'call' && SELECTORS.has(subject.name);
  const selector = isSelector ? compileSelector(subject, at, calls.at(-1)?.name === 'join') : undefined;
  let term = selector ?? compileSubject(subject, at);
  for (const { name, args } of calls) {
    rejectLaterFunction(name, at);
    const method = METHODS.get(name);
    if (!method) throw new JavaException(`there is no function ${name}().${didYouMean(name, [...METHODS.keys()])}`);
    checkArity(name, method.arity, args.length);
    term = method.build(term, compileArguments(args, at));
  }
  if (isOutermost && !(selector && term.role === 'reducer')) selectors.checkNothingFollowsReducer(term);
  return selector ? selectors.overEach(selector, term) : term;
}

function compileSubject(subject: Syntax, at: Place): Term {
  switch (subject.kind) {
    case 'name':
    case 'string':
      if (subject.kind === 'name') checkNotReserved(subject.text, at);
      return attribute(compileString(subject.text, at));
    case 'chain':
      return attribute(cast(compileChain(subject, deeper(at), false), 'STRING'));
    case 'parameter':
      return parameter(subject.text);
    case 'call': {
      const source = SOURCES.get(subject.name);
      if (!source) throw new JavaException(`an expression cannot begin with ${subject.name}()`);
      checkArity(subject.name, source.arity, subject.args.length);
      if (subject.name === 'hostname' && subject.args.some(({ kind }) => kind !== 'keyword')) {
        throw new JavaException('hostname() takes only true or false');
      }
      return source.build(compileArguments(subject.args, at));
    }
    default:
      throw new JavaException(`an expression cannot begin with ${subject.text}; quote it to name an attribute`);
  }
}

function checkNotReserved(name: string, at: Place): void {
  if (METHODS.has(name) || SOURCES.has(name) || SELECTORS.has(name) || isLaterFunction(name, at)) {
    throw new JavaException(`${name} is the name of a function; write '${name}' in quotes for the attribute`);
  }
}

function attribute(name: Term<'STRING'>): Term {
  return {
    type: 'STRING',
    role: 'attribute',
    evaluate(run) {
      const key = name.evaluate(run);
      return key === null ? null : lookUp(run.scope, key);
    },
  };
}

function parameter(name: string): Term {
  return {
    type: 'STRING',
    evaluate({ scope }) {
      const found = scope.parameters?.(name);
      return found?.sensitive ? null : (found?.value ?? null);
    },
  };
}

function compileArguments(args: readonly Syntax[], at: Place): Term[] {
  return args.map((argument) => {
    switch (argument.kind) {
      case 'string':
        return compileString(argument.text, at);
      case 'whole':
        return constant('WHOLE_NUMBER', parseLong(argument.text));
      case 'decimal':
        return constant('DECIMAL', Number(argument.text));
      case 'keyword':
        return argument.text === 'null' ? literal(null) : constant('BOOLEAN', argument.text === 'true');
      case 'parameter':
        return parameter(argument.text);
      case 'chain':
        return compileChain(argument, deeper(at), false);
      case 'name':
        throw new JavaException(`the argument ${argument.text} needs quotes, or \${…} to read an attribute`);
      case 'call':
        throw new JavaException(`the argument ${argument.name}() needs \${…} around it`);
    }
  });
}

function compileSelector({ name, args }: Call, at: Place, isJoined: boolean): selectors.Selector {
  const { quantifier, selects } = SELECTORS.get(name)!;
  checkArity(name, [selects === 'delineated' ? 2 : 1, Infinity], args.length);
  if (args.some(({ kind }) => kind === 'call')) throw refusal(`a bare call as an argument of ${name}()`);
  if (args.some(({ kind }) => kind !== 'string' && kind !== 'chain')) {
    throw new JavaException(`${name}() takes only strings and expressions`);
  }
  if (selects === 'delineated') {
    const [text, delimiter] = compileArguments(args.slice(0, 2), at).map((term) => cast(term, 'STRING'));
    return selectors.delineatedValues(quantifier, text!, delimiter!);
  }
  // NiFi fixes these names when it compiles, and takes a nested expression for the name of its syntax node.
  const names = args.map((argument) =>
    argument.kind === 'string' ? compileString(argument.text, at).evaluate({ ...at, scope: {} }) : 'EXPRESSION',
  );
  if (selects === 'named') return selectors.namedAttributes(quantifier, names);
  return selectors.matchingAttributes(quantifier, names, isJoined);
}

const SECOND_ESCAPES: Readonly<Record<string, string>> = { n: '\n', r: '\r', '\\': '\\', '': '' };

/** NiFi undoes backslashes twice: when it reads the string, and here. */
function literal(text: string | null): Term<'STRING'> {
  const value = text && text.replace(/\\([^]?)/g, (all, escaped: string) => SECOND_ESCAPES[escaped] ?? all);
  return { ...constant('STRING', value), literal: value };
}

/** A quoted string, which may hold expressions of its own. */
function compileString(text: string, at: Place): Term<'STRING'> {
  const ranges = findRanges(text, 'expressions');
  const { pieces, rest } = cutAt(text, ranges.length > 0 ? ranges : findRanges(text, 'escapes'));
  if (pieces.length === 0) return literal(text);
  const plain = (piece: string): Term[] => {
    if (piece === '') return [];
    return [ranges.length > 0 ? compileString(piece, at) : literal(piece)];
  };
  const parts = pieces.flatMap(([before, inner]) => {
    if (ranges.length === 0) return [...plain(before), literal(inner.replace(/\$\$(?=\$*\{.*?\})/g, '$'))];
    const term = compileTerm(inner, at);
    return [...plain(term.role === 'attribute' ? halveTrailingDollars(before) : before), term];
  });
  const strings = [...parts, ...plain(rest)].map((part) => cast(part, 'STRING'));
  if (strings.length === 1) return strings[0]!;
  return { type: 'STRING', evaluate: (run) => strings.map((part) => part.evaluate(run)).join('') };
}
