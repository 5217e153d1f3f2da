import { compileExpression, type ParameterLookup } from '../../../embedded/expression';
import { cutAt, findRanges } from '../../../embedded/expression/ranges';
import { SyntaxReader, type Call, type Chain, type Syntax } from '../../../embedded/expression/syntax';
import { literalPattern, translatePattern, translateReplacement } from './pattern';
import { refuse } from './refusal';

/** The functions that the agent has under NiFi's name and with NiFi's meaning. */
export const SHARED_FUNCTIONS: ReadonlySet<string> = new Set(
  `UUID allAttributes allDelineatedValues and anyAttribute anyDelineatedValue append base64Decode base64Encode contains
  count equals equalsIgnoreCase escapeCsv escapeXml fromRadix ge getDelimitedField gt hostname ifElse in indexOf ip
  isEmpty isNull join lastIndexOf le length literal lt minus mod multiply nextInt not notNull now or plus prepend random
  replace replaceEmpty replaceNull startsWith substringBefore toLower toUpper trim unescapeCsv unescapeXml`.split(
    /\s+/,
  ),
);

/** The functions that it has under NiFi's name but with other results, and that no rewriting mends. */
export const DIFFERING_FUNCTIONS: Readonly<Record<string, string>> = {
  divide: 'always gives a decimal',
  format: "takes strftime's patterns",
  toDate: "takes strftime's patterns",
  toRadix: 'gives nothing for zero',
  urlEncode: 'writes a space as %20',
  urlDecode: 'leaves + as it is',
  escapeJson: 'escapes other characters',
  unescapeJson: 'gives nothing for an unescaped quote',
  escapeHtml3: 'escapes other characters',
  escapeHtml4: 'escapes other characters',
  unescapeHtml3: 'knows other entities',
  unescapeHtml4: 'knows other entities',
};

type AgentCall = readonly [name: string, ...args: string[]];
type Rewrite = (...args: string[]) => readonly AgentCall[];

const withPattern =
  (name: string): Rewrite =>
  (...patterns) => [[name, ...patterns.map((pattern) => translatePattern(pattern, 'posix'))]];
const replacing =
  (name: string): Rewrite =>
  (pattern, replacement) => [[name, translatePattern(pattern, 'ecma'), translateReplacement(replacement, pattern)]];

/**
 * If the text is not in the subject, the agent's function still cuts off as many bytes as the text has, less `spared`.
 * So the subject gets that many in front. A regular expression would recurse on each byte, and overflow musl's stack.
 */
const padded =
  (name: string, spared: number): Rewrite =>
  (text) =>
    text === ''
      ? [['append', '']]
      : [
          ['prepend', (text.startsWith('_') ? '-' : '_').repeat(Buffer.byteLength(text) - spared)],
          [name, text],
        ];

/** Calls whose arguments are constants, as calls of the agent's that give NiFi's result. */
export const REWRITES: Readonly<Record<string, Rewrite>> = {
  matches: withPattern('matches'),
  find: withPattern('find'),
  allMatchingAttributes: withPattern('allMatchingAttributes'),
  anyMatchingAttribute: withPattern('anyMatchingAttribute'),
  replaceAll: replacing('replaceAll'),
  replaceFirst: replacing('replaceFirst'),
  toNumber: () => [['plus', '0']],
  toString: (): ReturnType<Rewrite> => [['append', '']],
  // In 0.99.2, endsWith throws on a subject that is shorter than the suffix.
  endsWith: (suffix) => [['find', `${literalPattern(suffix)}$`]],
  // The agent's substring takes a length where NiFi's takes an end.
  substring: (start, ...end) => [['substring', start, ...end.map((each) => `${Number(each) - Number(start)}`)]],
  substringAfter: padded('substringAfter', 1),
  substringAfterLast: padded('substringAfterLast', 0),
};

/** Functions whose second evaluation may give another value than the first. */
const UNREPEATABLE = /\b(UUID|nextInt|random|now|(any|all)[A-Z]\w+)\(/;
/** Each `substringBeforeLast` doubles the expression before it. */
const MAX_REPEATED_CHARACTERS = 10_000;
const BEYOND_ANY_TEXT = 2 ** 31;

/** NiFi reads these from the FlowFile itself; on the agent they are empty. */
const MISSING_ATTRIBUTES = /^(uuid|fileSize|entryDate|lineageStartDate|lastQueueDate|queueDateIndex|flowFileId)$/;

export function hasExpression(text: string): boolean {
  return findRanges(text, 'expressions').length > 0;
}

/** What NiFi makes of a value that holds no expression. */
export function constantOf(text: string): string {
  return hasExpression(text) ? refuse('MiNiFi C++ evaluates no expression here') : compileExpression(text).evaluate();
}

/** Text that the agent evaluates to itself. To it, a lone `$` is a syntax error. */
export function escapeExpressions(text: string): string {
  return text.replaceAll('$', '$$$$');
}

/** A value in NiFi's Expression Language, in the agent's. Parameters inside expressions are filled in. */
export function translateExpression(text: string, lookup: ParameterLookup): string {
  const { problem } = compileExpression(text);
  if (problem !== undefined) refuse(problem);
  const { pieces, rest } = cutAt(text, findRanges(text, 'expressions'));
  const plain = (part: string): string => escapeExpressions(constantOf(part));
  const translated = pieces.map(([before, each]) => plain(before) + chain(new SyntaxReader(each).read(0), lookup));
  return translated.join('') + plain(rest);
}

function chain({ subject, calls }: Chain, lookup: ParameterLookup): string {
  if (
    subject.kind === 'call' &&
    subject.name === 'now' &&
    !/^(toNumber|format|minus|plus)$/.test(calls[0]?.name ?? '')
  ) {
    refuse("MiNiFi C++'s now() is a number, not a date. Write now():toNumber()");
  }
  const append = (before: string, next: Call): string =>
    `${before}:${next.name === 'substringBeforeLast' ? beforeLast(before, next, lookup) : call(next, lookup)}`;
  return `\${${calls.reduce(append, subjectOf(subject, lookup))}}`;
}

/** The agent's substringBeforeLast gives nothing if the text is absent, where NiFi's gives the whole subject. */
function beforeLast(subject: string, { args }: Call, lookup: ParameterLookup): string {
  if (UNREPEATABLE.test(subject) || subject.length > MAX_REPEATED_CHARACTERS) {
    refuse('on MiNiFi C++, substringBeforeLast() cannot follow this expression. Put its value in an attribute first');
  }
  // The arithmetic turns an index of -1 into a length that keeps all.
  const index = `${subject}:lastIndexOf(${args.map((each) => argument(each, lookup)).join(',')})`;
  return `substring(0,\${${index}:plus(${BEYOND_ANY_TEXT}):mod(${BEYOND_ANY_TEXT})})`;
}

function subjectOf(subject: Syntax, lookup: ParameterLookup): string {
  if (subject.kind === 'call') return call(subject, lookup);
  if (subject.kind === 'chain' || subject.kind === 'parameter') return `literal(${argument(subject, lookup)})`;
  if (MISSING_ATTRIBUTES.test(subject.text)) refuse(`on MiNiFi C++, \${${subject.text}} is always empty`);
  return /^[a-z][\w.]*$/i.test(subject.text) && !/^(true|false)$/.test(subject.text)
    ? subject.text
    : quote(subject.text);
}

function call({ name, args }: Call, lookup: ParameterLookup): string {
  if (SHARED_FUNCTIONS.has(name)) return `${name}(${args.map((each) => argument(each, lookup)).join(',')})`;
  if (Object.hasOwn(DIFFERING_FUNCTIONS, name)) refuse(`MiNiFi C++'s ${name}() ${DIFFERING_FUNCTIONS[name]}`);
  if (!Object.hasOwn(REWRITES, name)) refuse(`MiNiFi C++ has no function ${name}()`);
  const constants = args.map(
    (each) => constant(each, lookup) ?? refuse(`on MiNiFi C++, ${name}() is NiFi's only with constant arguments`),
  );
  return REWRITES[name]!(...constants)
    .map(([rewritten, ...texts]) => `${rewritten}(${texts.map(quote).join(',')})`)
    .join(':');
}

function argument(syntax: Syntax, lookup: ParameterLookup): string {
  if (syntax.kind === 'chain') return chain(syntax, lookup);
  if (syntax.kind === 'call') return `\${${call(syntax, lookup)}}`;
  return quote(constant(syntax, lookup) ?? refuse('MiNiFi C++ evaluates no expression inside quotes. Use append()'));
}

function constant(syntax: Syntax, lookup: ParameterLookup): string | undefined {
  if (syntax.kind === 'chain' || syntax.kind === 'call') return undefined;
  if (syntax.kind === 'parameter') return lookup(syntax.text)?.value ?? '';
  if (syntax.kind === 'keyword' && syntax.text === 'null') refuse('MiNiFi C++ has no null in expressions');
  return hasExpression(syntax.text) ? undefined : syntax.text;
}

function quote(text: string): string {
  return `'${text.replace(/[\\'"]/g, '\\$&')}'`;
}
