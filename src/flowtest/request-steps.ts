import type { Deployment } from '../cluster/deployment';
import { portNumber } from '../cluster/state/options';
import { TestkitError } from '../common/errors';
import { check } from './expect-steps';
import { headerTraits, itemOf, itemsMismatch, trait, type Item } from './items';
import { about, byName, convert, count, text } from './shapes';
import { step } from './step';
import { CONTENT, contentOf, LIMITS, textOrPattern } from './values';

type Answer = Item & { readonly response: Response };

/** The answer to each flow's latest request. */
const answers = new WeakMap<Deployment, Answer>();

const path = convert(text, (value) => {
  if (value.startsWith('/')) return value;
  throw new Error('a path starts with /, as in /orders. Give the port as "port"');
});

const response = itemOf({ status: count, headers: byName(textOrPattern) }, ({ status, headers }) => [
  ...trait<Answer>('status', status?.toString(), (answer) => String(answer.response.status)),
  ...headerTraits<Answer>(headers, (answer) => answer.response.headers),
]);

/** The steps that call a flow as a web service. */
export const REQUEST_STEPS = [
  step(
    'request',
    'Calls this path of the flow over HTTP, and waits for the answer.',
    {
      request: path,
      port: about("The flow's listening port. Default 80.", convert(count, portNumber)),
      method: about('Default: POST with a content, and else GET.', text),
      headers: byName(text),
      ...CONTENT,
      timeoutMs: about('How long the answer may take. Default 30000.', count),
    },
    (values) => {
      const { request, port = 80, headers, timeoutMs } = values;
      const content = (values.content ?? values.file) === undefined ? undefined : contentOf(values);
      const method = values.method?.toUpperCase() ?? (content ? 'POST' : 'GET');
      if (content && /^(GET|HEAD)$/.test(method)) throw new Error(`a ${method} request has no content`);
      return async ({ cluster, flow }) => {
        const options = { method, headers, body: content?.(), timeoutMs };
        const response = await cluster.fetch(`http://${flow.name}:${port}${request}`, options);
        answers.set(flow, {
          name: `${method} ${request}`,
          response,
          content: Buffer.from(await response.arrayBuffer()),
        });
      };
    },
  ),
  step('expectResponse', 'The answer to the latest request.', { expectResponse: response, ...LIMITS }, (values) => {
    const { traits, content, records } = values.expectResponse;
    if (traits.length === 0 && !content && !records)
      throw new Error('this step expects nothing. Give one of "status", "headers", "content", "file", "records"');
    return (scene) => {
      const answer = answers.get(scene.flow);
      if (!answer) throw new TestkitError('BAD_ARGUMENT', '"expectResponse" needs a step "request" before it.');
      const mismatch = itemsMismatch('response', [values.expectResponse], [answer], {});
      return check(scene, 'expectResponse', values, () => ({ atLeast: false, judge: async () => ({ mismatch }) }));
    };
  }),
];
