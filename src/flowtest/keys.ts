import { ControllerService, Processor } from '../catalog/common-factories';
import { ENGINE_NAMES } from '../engines/engine';
import { zoneNamed } from '../flow/moments';
import {
  about,
  byName,
  checkOneOf,
  choice,
  convert,
  count,
  either,
  fields,
  flag,
  list,
  nothing,
  oneOrMore,
  text,
  type FieldsOf,
} from './shapes';
import { mockRules } from './mocks';
import { setUp } from './set-up';
import { handlerOf, portOf, stub } from './stubs';
import { SYSTEM_KEYS } from './systems';
import { CONTENT, contentOf, file, moment, pythonPath, selector, textOrPattern, textOrSecret } from './values';

// The keys at the top of a test file, which a test may also have. To add one, add it to the table for its place.

const extension = fields({ type: text, properties: byName(textOrSecret) }, 'type');
const service = convert(extension, ({ type, properties }) => ControllerService(type, properties));

/** These go to the cluster's constructor. */
export const CLUSTER_KEYS = {
  engine: about(
    'Default: NIFI_TESTKIT_ENGINE, else nifi. The engine embedded needs no Docker.',
    choice(...ENGINE_NAMES),
  ),
  now: about("Where the flow's clock starts, such as 2026-03-28T23:00:00Z.", moment),
  timeZone: about('The zone of crons and dates, such as Europe/Berlin. Default: UTC.', convert(text, zoneNamed)),
  isolation: about('With fresh, each test gets a new container.', choice('reuse', 'fresh')),
};

/** These go to `deployFlow` under the same names. */
export const DEPLOY_KEYS = {
  version: about("The version of NiFi. Default: the project's, else the one that exported the flow.", text),
  image: about("The engine's image.", text),
  name: about("The flow's host name on the cluster's network.", text),
  group: about('Runs only this process group.', text),
  enable: about('Components that the export has disabled, or groups with such components.', oneOrMore(selector)),
  standardEngine: about(
    'Stateless groups to run on the standard engine, so that a test can look inside.',
    oneOrMore(text),
  ),
  without: about('Components, groups or services to leave out.', oneOrMore(selector)),
  properties: about(
    'Properties to set, by processor or service. Null clears one.',
    byName(byName(either(nothing, textOrSecret))),
  ),
  schedules: about(
    'Schedules, by processor.',
    byName(
      convert(fields({ period: text, cron: text }), (value) => (checkOneOf(value, ['period', 'cron'], true), value)),
    ),
  ),
  settings: about(
    "A processor's settings, by processor.",
    byName(
      fields({
        concurrentTasks: count,
        runDurationMs: count,
        penaltyDuration: text,
        yieldDuration: text,
        bulletinLevel: choice('TRACE', 'DEBUG', 'INFO', 'WARN', 'ERROR', 'NONE'),
        annotationData: text,
        primaryNodeOnly: flag,
        disabled: flag,
        retry: fields({
          relationships: oneOrMore(text),
          count,
          backoff: choice('PENALIZE_FLOWFILE', 'YIELD_PROCESSOR'),
          maxBackoffPeriod: text,
        }),
      }),
    ),
  ),
  connections: about(
    "A connection's settings, by its name or as Source -> Destination.",
    byName(
      fields({
        backPressureObjectThreshold: count,
        backPressureDataSizeThreshold: text,
        flowFileExpiration: text,
        prioritizers: oneOrMore(text),
      }),
    ),
  ),
  terminate: about('Relationships on which FlowFiles may end, by processor.', byName(oneOrMore(text))),
  replace: about(
    'A processor to stand for a processor, or a service for a service.',
    byName(
      convert(fields({ processor: text, service: text, properties: byName(textOrSecret) }), (value) => {
        checkOneOf(value, ['processor', 'service'], true);
        const { processor, service, properties } = value;
        return processor === undefined ? ControllerService(service!, properties) : Processor(processor, properties);
      }),
    ),
  ),
  services: about('The services of a parent group, which the export does not hold.', byName(service)),
  allowErrors: about(
    'Errors that fail no check: those of a component, or those with a message.',
    oneOrMore(either(text, fields({ message: textOrPattern }, 'message'))),
  ),
  env: about("The engine's environment variables.", byName(textOrSecret)),
  engineProperties: about('Entries of nifi.properties or minifi.properties.', byName(textOrSecret)),
  volumes: about('Named volumes, by the path at which they are mounted.', byName(text)),
  durable: about('Queues survive a restart.', flag),
  tls: about('Secures site-to-site.', flag),
  nars: about('NAR files to load into NiFi.', oneOrMore(file)),
  python: about(
    'Python processors to load into NiFi, and the wheels that they need: files or folders.',
    oneOrMore(pythonPath),
  ),
  timings: about('With as-written, the flow runs in real time.', choice('short', 'as-written')),
};

/** These put something into the cluster, in this order, before the flow is deployed. */
export const SET_UP_KEYS = {
  files: setUp(
    'Files that the flow needs, by the path at which it looks for them. Each is a file here, or { content: TEXT }.',
    byName(
      convert(
        either(
          convert(file, (path) => ({ file: path })),
          fields(CONTENT),
        ),
        contentOf,
      ),
    ),
    async (files, { cluster }) => {
      for (const [path, content] of Object.entries(files)) await cluster.putFile(path, content());
    },
  ),
  stubs: setUp('HTTP servers that the flow calls.', list(stub), async (plans, { cluster, stubs }) => {
    for (const plan of plans) {
      const made = {
        stub: await cluster.stub(plan.host, portOf(plan), handlerOf(plan), { tls: plan.tls }),
        checked: 0,
      };
      for (const host of plan.host) stubs.set(`${host.toLowerCase()}:${portOf(plan)}`, made);
    }
  }),
  ...SYSTEM_KEYS,
};

export const KEYS = {
  flow: about('The exported flow. Paths are relative to this file.', file),
  parameters: about('Values for parameters. Give a secret as { env: VARIABLE }.', byName(textOrSecret)),
  contexts: about('Values for parameters, by the one context that gets them.', byName(byName(textOrSecret))),
  mock: about(
    'Stand-ins for processors. Each has one rule or several, and {} passes a FlowFile on.',
    byName(mockRules),
  ),
  ...CLUSTER_KEYS,
  ...DEPLOY_KEYS,
  ...SET_UP_KEYS,
};

export type Settings = FieldsOf<typeof KEYS, 'flow'>;
