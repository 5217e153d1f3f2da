import { about, byName, checkOneOf, convert, count, fields, list, text } from './shapes';
import { step } from './step';
import { CONTENT, contentOf, duration, moment } from './values';

const FLOW_FILE = { ...CONTENT, attributes: byName(text) };
const flowFile = convert(fields(FLOW_FILE), (value) => ({ ...value, content: contentOf(value) }));

/** The steps that give a flow its input. */
export const INPUT_STEPS = [
  step(
    'send',
    'Queues a FlowFile for this processor, funnel or port.',
    { send: text, ...FLOW_FILE, flowFiles: about('Several FlowFiles at once.', list(flowFile)) },
    (values) => {
      for (const key of Object.keys(FLOW_FILE)) checkOneOf(values, [key, 'flowFiles']);
      const all = values.flowFiles ?? [{ attributes: values.attributes, content: contentOf(values) }];
      return ({ flow }) =>
        flow.send(
          values.send,
          all.map(({ attributes, content }) => ({ attributes, content: content() })),
        );
    },
  ),
  step(
    'put',
    "Writes a file at this path in the flow's own folders. A bare name goes to /tmp/input.",
    { put: text, ...CONTENT, modifiedAt: about("Default: the time of the flow's clock.", moment) },
    (values) => {
      const { put, modifiedAt } = values;
      const content = contentOf(values);
      return ({ cluster }) =>
        /[/\\]/.test(put)
          ? cluster.putFile(put, content(), { modifiedAt })
          : cluster.putTestData(content(), { name: put, modifiedAt });
    },
  ),
  step('append', 'Adds to the end of the file at this path.', { append: text, ...CONTENT }, (values) => {
    const content = contentOf(values);
    const path = /[/\\]/.test(values.append) ? values.append : `/tmp/input/${values.append}`;
    return ({ cluster }) => cluster.appendFile(path, content());
  }),
  step('sendUdp', 'Sends one UDP message to this port of the flow.', { sendUdp: count, ...CONTENT }, (values) => {
    const content = contentOf(values);
    return ({ cluster, flow }) => cluster.sendUdp(flow.name, values.sendUdp, content());
  }),
  step(
    'advance',
    "Moves the flow's clock on, such as by 5 min.",
    { advance: duration },
    ({ advance }) =>
      ({ cluster }) =>
        cluster.clock.advance(advance),
  ),
  step(
    'runOnce',
    'Has this source run now, whatever its schedule.',
    { runOnce: text },
    ({ runOnce }) =>
      ({ flow }) =>
        flow.runOnce(runOnce),
  ),
];
