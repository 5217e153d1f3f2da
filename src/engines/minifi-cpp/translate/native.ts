import type { ExtensionType } from '../../../catalog/types';
import { didYouMean } from '../../../common/suggest';
import { simpleName, type Extension } from '../../../flow/graph';
import type { FlowProblem } from '../../../flow/problems';
import { DIFFERING_FUNCTIONS, REWRITES, SHARED_FUNCTIONS } from './expression';

/** The agent compiles an expression or a pattern only when the first FlowFile comes, so we look at them beforehand. */

const FUNCTIONS = [
  ...SHARED_FUNCTIONS,
  ...Object.keys({ ...DIFFERING_FUNCTIONS, ...REWRITES }).filter((name) => name !== 'toNumber' && name !== 'toString'),
  'substringBeforeLast',
  'resolve_user_id',
  'reverseDnsLookup',
];

/** The types whose dynamic properties are known to be expressions. */
const EVALUATING_TYPES = /^(UpdateAttribute|RouteOnAttribute|RouteText|RetryFlowFile)$/;

/** `values` are the component's properties, in the agent's own spelling, with parameters filled in. */
export function nativeProblems(
  node: Extension,
  values: Readonly<Record<string, string>>,
  type: ExtensionType,
): FlowProblem[] {
  const name = simpleName(type.type);
  const isRegexReplace =
    name === 'ReplaceText' && (values['Replacement Strategy'] ?? 'Regex Replace') === 'Regex Replace';
  const problemOf = (subject: string, value: string): string | undefined => {
    if (isRegexReplace) return subject === 'Search Value' ? patternProblem(value) : undefined;
    const declared = type.properties.find((property) => property.name === subject);
    return (declared ? declared.expressions : EVALUATING_TYPES.test(name)) ? expressionProblem(value) : undefined;
  };
  const problems = Object.entries(values).flatMap(([subject, value]): FlowProblem | [] => {
    const explanation = problemOf(subject, value);
    const isShown = !node.sensitiveProperties?.includes(subject);
    return explanation
      ? { component: node.name, subject, ...(isShown && { input: node.properties[subject]! }), explanation }
      : [];
  });
  const lacksSearch = isRegexReplace && !values['Search Value'];
  return lacksSearch
    ? [...problems, { component: node.name, subject: 'Search Value', explanation: 'is required' }]
    : problems;
}

function patternProblem(pattern: string): string | undefined {
  const opener = /\(\?[^:=!]=?/.exec(pattern.replace(/\\[^]|\[[^\]]*\]/g, ''))?.[0];
  return opener && `MiNiFi C++'s regular expressions have no "${opener}"`;
}

function expressionProblem(text: string): string | undefined {
  const closers: string[] = [];
  const outside = /\$\$|\$\{?/g;
  const inside = /'(?:\\[^]|[^'\\])*'|"(?:\\[^]|[^"\\])*"|\$\{|(\w+)\s*\(|[)}'"]/g;
  for (let position = 0; ;) {
    const tokens = closers.length === 0 ? outside : inside;
    tokens.lastIndex = position;
    const [token, call] = tokens.exec(text) ?? [];
    if (token === undefined) return closers.length === 0 ? undefined : `the expression lacks a "${closers.at(-1)}"`;
    position = tokens.lastIndex;
    if (token === '$') return 'to MiNiFi C++ a lone "$" is a syntax error. Write "$$"';
    if (call && !FUNCTIONS.includes(call)) return `MiNiFi C++ has no function ${call}().${didYouMean(call, FUNCTIONS)}`;
    if (call || token === '${') closers.push(call ? ')' : '}');
    else if (token.length === 1 && token !== closers.pop()) return `the expression has a stray ${token}`;
  }
}
