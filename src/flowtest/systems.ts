import { readFileSync } from 'node:fs';
import { posix } from 'node:path';
import type { SystemKind } from '../catalog/systems';
import type { Outages } from '../cluster/network/outages';
import type { Kafka, KafkaMessage } from '../cluster/systems/kafka';
import type { Postgres } from '../cluster/systems/postgres';
import type { S3, S3Object } from '../cluster/systems/s3';
import type { Sftp, SftpFile } from '../cluster/systems/sftp';
import type { System, SystemOptions } from '../cluster/systems/system';
import { asStep } from '../cluster/systems/wait-for';
import type { TestCluster } from '../cluster/test-cluster';
import { TestkitError } from '../common/errors';
import { quoted } from '../common/suggest';
import { checkExpects, files, ITEM_CHECK, itemList, itemsMismatch, trait, type Item } from './items';
import { setUp, type SetUpKey, type Surroundings } from './set-up';
import { about, byName, convert, count, either, fields, oneOrMore, text, type FieldsOf, type Shapes } from './shapes';
import { step, type StepKind } from './step';
import { CONTENT, contentOf, file, LIMITS, limitsOf, moment, records, selector, textOrPattern } from './values';

// The ready-made servers. A kind has a row in SYSTEM_KEYS, and its steps in SYSTEM_STEPS.

const COMMON = {
  aliases: about('The host names that the flow uses for it.', oneOrMore(text)),
  components: about(
    'Processors or services to point at it, whatever their address, login and TLS.',
    oneOrMore(selector),
  ),
  name: about("Its own host name, by which a step can choose it. Default: this key's name.", text),
  image: about("The server's image.", text),
};

/** The key of a step that says which server it means. */
const WHICH = { system: about('The name or an alias of the server, if there are several of its kind.', text) };

/** SQL as text, or in a file that is read when a test needs it. */
const sql = convert(
  either(text, fields({ file }, 'file')),
  (value) => (): string => (typeof value === 'string' ? value : readFileSync(value.file, 'utf8')),
);

type MessageItem = Item & Pick<KafkaMessage, 'key' | 'headers' | 'partition'>;

const messages = itemList(
  {
    key: about('Its key.', textOrPattern),
    headers: about('Headers that it must have.', byName(textOrPattern)),
    partition: about('Its partition.', count),
  },
  ({ key, headers = {}, partition }) => [
    ...trait<MessageItem>('key', key, (item) => item.key ?? undefined),
    ...trait<MessageItem>('partition', partition?.toString(), (item) => String(item.partition)),
    ...Object.entries(headers).flatMap(([name, wanted]) =>
      trait<MessageItem>(`header ${name}`, wanted, (item) => item.headers[name]),
    ),
  ],
);

/** A bucket, and after its first slash a key or the start of keys. */
const objectPath = convert(text, (value) => {
  const [bucket = '', ...parts] = value.replace(/^s3:\/\//, '').split('/');
  return { bucket, key: parts.join('/') };
});

export const SYSTEM_KEYS = {
  postgres: systemKey(
    'postgres',
    'A PostgreSQL server, or a list of them. It needs the package pg.',
    {
      schema: about('SQL that makes the tables, or { file: PATH }.', sql),
      database: about("The database's name. Default: the one in the flow's URL.", text),
      driver: about('A JDBC driver, in place of the one that is downloaded.', file),
    },
    (cluster, options) => cluster.postgres({ ...options, schema: options.schema?.() }),
  ),
  sftp: systemKey('sftp', 'An SFTP server, or a list of them. It needs the package ssh2.', {}, (cluster, options) =>
    cluster.sftp(options),
  ),
  kafka: systemKey(
    'kafka',
    'A Kafka broker, or a list of them. It needs the package @platformatic/kafka.',
    { topics: about('Topics to make, each with its number of partitions.', byName(count)) },
    (cluster, options) => cluster.kafka(options),
  ),
  s3: systemKey(
    's3',
    'An S3 server, or a list of them. It needs the package minio.',
    { buckets: about('Buckets to make, besides those that the flow names.', oneOrMore(text)) },
    (cluster, options) => cluster.s3(options),
  ),
} satisfies Record<SystemKind, unknown>;

export const SYSTEM_STEPS = [
  step(
    'sql',
    'Runs this SQL, or { file: PATH }, on PostgreSQL.',
    { sql, ...WHICH },
    (values) => (scene) => systemOf<Postgres>(scene, 'postgres', values).sql(values.sql()),
  ),
  step(
    'expectRows',
    'The rows of this query on PostgreSQL.',
    {
      expectRows: sql,
      rows: about('Exactly these rows. Their order counts if the query has an ORDER BY.', records),
      count: ITEM_CHECK.count,
      ignore: about('Columns that do not count.', oneOrMore(text)),
      ...WHICH,
      ...LIMITS,
    },
    (values) => {
      checkExpects(values, 'rows', 'count');
      const { rows: equal, count, ignore } = values;
      const options = asStep({ equal, count, ignore, ...limitsOf(values) }, { verb: 'expectRows' });
      return (scene) => systemOf<Postgres>(scene, 'postgres', values).rows(values.expectRows(), options);
    },
  ),
  step(
    'putRemote',
    'Writes a file at this path on the SFTP server.',
    { putRemote: text, ...CONTENT, modifiedAt: about("Default: the time of the flow's clock.", moment), ...WHICH },
    (values) => {
      const { putRemote, modifiedAt } = values;
      const content = contentOf(values);
      return (scene) => systemOf<Sftp>(scene, 'sftp', values).put(putRemote, content(), { modifiedAt });
    },
  ),
  step(
    'expectRemote',
    'All files in this folder of the SFTP server, and below it.',
    { expectRemote: text, files, ...ITEM_CHECK, ...WHICH },
    (values) => {
      checkExpects(values, 'files', 'records', 'count');
      const folder = posix.resolve('/', values.expectRemote);
      const itemOf = ({ path, content }: SftpFile): Item => ({ name: posix.relative(folder, path), content });
      const options = asStep<SftpFile>(limitsOf(values), {
        verb: 'expectRemote',
        judge: (found) => itemsMismatch('file', values.files, found.map(itemOf), values, 'any'),
      });
      return (scene) => systemOf<Sftp>(scene, 'sftp', values).files(folder, options);
    },
  ),
  step(
    'produce',
    'Writes a message to this Kafka topic.',
    {
      produce: text,
      ...CONTENT,
      key: about("The message's key.", text),
      headers: about("The message's headers.", byName(text)),
      partition: about('In place of the one that the key chooses.', count),
      ...WHICH,
    },
    (values) => {
      const { produce, key, headers, partition } = values;
      const content = contentOf(values);
      return (scene) =>
        systemOf<Kafka>(scene, 'kafka', values).produce(produce, { key, value: content(), headers, partition });
    },
  ),
  step(
    'expectMessages',
    'The messages in this Kafka topic since the last such step, by partition and offset.',
    { expectMessages: text, messages: about('Exactly these messages.', messages), ...ITEM_CHECK, ...WHICH },
    (values) => {
      checkExpects(values, 'messages', 'records', 'count');
      const itemOf = (message: KafkaMessage): MessageItem => ({
        ...message,
        name: `offset ${message.offset} of partition ${message.partition}`,
        content: message.bytes.value ?? Buffer.alloc(0),
      });
      const options = asStep<KafkaMessage>(limitsOf(values), {
        verb: 'expectMessages',
        judge: (found) => itemsMismatch('message', values.messages, found.map(itemOf), values),
      });
      return (scene) => systemOf<Kafka>(scene, 'kafka', values).consume(values.expectMessages, options);
    },
  ),
  step(
    'putObject',
    'Writes an object at this BUCKET/KEY on the S3 server.',
    {
      putObject: objectPath,
      ...CONTENT,
      contentType: about("The object's type.", text),
      metadata: about('Its user metadata.', byName(text)),
      modifiedAt: about("Default: the time of the flow's clock.", moment),
      ...WHICH,
    },
    (values) => {
      const { putObject, contentType, metadata, modifiedAt } = values;
      const content = contentOf(values);
      const options = { contentType, metadata, modifiedAt };
      return (scene) => systemOf<S3>(scene, 's3', values).put(putObject.bucket, putObject.key, content(), options);
    },
  ),
  step(
    'expectObjects',
    'All objects in this BUCKET, or BUCKET/PREFIX, of the S3 server. Under "files", a name is a whole key.',
    { expectObjects: objectPath, files, ...ITEM_CHECK, ...WHICH },
    (values) => {
      checkExpects(values, 'files', 'records', 'count');
      const { bucket, key: prefix } = values.expectObjects;
      const itemOf = ({ key, content }: S3Object): Item => ({ name: key, content });
      const limits = { ...limitsOf(values), prefix };
      const options = asStep<S3Object>(limits, {
        verb: 'expectObjects',
        judge: (found) => itemsMismatch('object', values.files, found.map(itemOf), values, 'any'),
      });
      return (scene) => systemOf<S3>(scene, 's3', values).objects(bucket, options);
    },
  ),
  outageStep('stop', 'Shuts down the system or stub of this name.'),
  outageStep('start', 'Starts a stopped system or stub again, with its data.'),
  outageStep('pause', 'Freezes the system or stub of this name, so that calls to it get no answer.'),
  outageStep('unpause', 'Lets a paused system or stub answer again.'),
  outageStep('disconnect', 'Cuts the system or stub of this name off from the network.'),
  outageStep('reconnect', 'Puts a system or stub back on the network.'),
];

function systemKey<Own extends Shapes>(
  kind: SystemKind,
  description: string,
  own: Own,
  start: (cluster: TestCluster, options: SystemOptions & FieldsOf<Own>) => Promise<System>,
): SetUpKey<(SystemOptions & FieldsOf<Own>)[]> {
  const shape = convert(fields({ ...COMMON, ...own }), (value) => value as SystemOptions & FieldsOf<Own>);
  return setUp(description, oneOrMore(shape), async (all, { cluster, systems }) => {
    for (const options of all) {
      const system = await start(cluster, options);
      const names = [system.name, ...(options.aliases ?? [])].map((name) => name.toLowerCase());
      systems.push({ kind, names, system });
    }
  });
}

function systemOf<Wanted extends System>(
  { systems }: Surroundings,
  kind: SystemKind,
  { system: name }: FieldsOf<typeof WHICH>,
): Wanted {
  const ofKind = systems.filter((each) => each.kind === kind);
  const [found, other] = ofKind.filter(({ names }) => name === undefined || names.includes(name.toLowerCase()));
  if (found && !other) return found.system as Wanted;
  if (ofKind.length === 0) throw new TestkitError('BAD_ARGUMENT', `This step needs the key "${kind}" in the file.`);
  const known = quoted(ofKind.map(({ names }) => names[0]!));
  throw new TestkitError('BAD_ARGUMENT', `The key "system" of this step must be one of ${known}.`);
}

function outageStep(verb: keyof Outages, description: string): StepKind {
  return step(
    verb,
    description,
    { [verb]: text } as Record<keyof Outages, typeof text>,
    (values) => (scene) => serverOf(scene, values[verb].toLowerCase())[verb](),
  );
}

/** A stub is named by its host, or by `host:port`. */
function serverOf({ systems, stubs }: Surroundings, name: string): Outages {
  const [found, other] = new Set<Outages>([
    ...systems.filter(({ names }) => names.includes(name)).map(({ system }) => system),
    ...[...stubs].filter(([address]) => `${address}:`.startsWith(`${name}:`)).map(([, { stub }]) => stub),
  ]);
  if (found && !other) return found;
  const known = quoted([...systems.map(({ names }) => names[0]!), ...stubs.keys()]) || 'none';
  throw new TestkitError('BAD_ARGUMENT', `"${name}" must name one system or stub. This test has ${known}.`);
}
