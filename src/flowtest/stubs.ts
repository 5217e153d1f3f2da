import type { StubRequest } from '../cluster/network/stubs';
import { hasText } from '../cluster/state/expected';
import { portNumber } from '../cluster/state/options';
import { about, byName, convert, count, fields, flag, list, oneOrMore, text, type ValueOf } from './shapes';
import { CONTENT, contentOf, textOrPattern } from './values';

const status = convert(count, (value) => {
  if (value >= 200 && value < 600) return value;
  throw new Error('a status is a number from 200 to 599');
});

const answer = convert(
  fields({
    method: about('Answers only this method.', text),
    path: about('Answers only this path. The query counts only if this has one.', textOrPattern),
    times: about('Answers only so often, and then leaves requests to the next answer.', count),
    status: about('Default 200.', status),
    headers: convert(byName(text), (all) => new Headers(all)),
    ...CONTENT,
  }),
  (value) => ({ ...value, content: contentOf(value) }),
);

export const stub = fields(
  {
    host: about('The host names that the flow calls.', oneOrMore(text)),
    port: about('Default 80, or 443 with tls.', convert(count, portNumber)),
    tls: about("Serves HTTPS, with a certificate from the cluster's authority.", flag),
    answers: about('The first that fits answers a request. Default: an empty 200 for all.', list(answer)),
  },
  'host',
);

export type StubPlan = ValueOf<typeof stub>;

export function portOf({ port, tls }: StubPlan): number {
  return port ?? (tls ? 443 : 80);
}

/** The part of a URL that `wanted` speaks of. A pattern is searched for in the path and the query. */
export function targetOf(url: URL, wanted: string | RegExp): string {
  return typeof wanted === 'string' && !wanted.includes('?') ? url.pathname : url.pathname + url.search;
}

export function isText(found: string | undefined, wanted: string | RegExp): boolean {
  return found !== undefined && (typeof wanted === 'string' ? found === wanted : hasText(found, wanted));
}

/** A request that no answer fits fails the test. */
export function handlerOf({ answers }: StubPlan): (request: StubRequest) => Response {
  const left = answers?.map(({ times = Infinity }) => times) ?? [];
  return ({ method, url }) => {
    if (!answers) return new Response();
    const index = answers.findIndex(
      (each, at) =>
        left[at]! > 0 &&
        (each.method?.toUpperCase() ?? method) === method &&
        (each.path === undefined || isText(targetOf(url, each.path), each.path)),
    );
    if (index < 0) throw new Error('none of its "answers" fits this request.');
    left[index]!--;
    const { content, status, headers } = answers[index]!;
    const body = content();
    return new Response(body.length === 0 ? null : body, { status, headers });
  };
}
