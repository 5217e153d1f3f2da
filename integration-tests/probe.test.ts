import { readFileSync } from 'node:fs';
import { inspect } from 'node:util';
import {
  GenerateFlowFile,
  ListenHTTP,
  loadFlow,
  parseFlow,
  ReplaceText,
  Secret,
  SingleFileOutputValidator,
  SSLContextService,
  UpdateAttribute,
} from 'nifi-testkit';
import { onEach, PATIENT } from './support/targets';

const ORDER = { content: '{"id":1}', attributes: { source: 'test' } };
const texts = (flowFiles) => flowFiles.map(({ text }) => text);
const loadOrders = () => loadFlow('fixtures/flows/orders.json');

/** All that the flow needs to run with no Kafka, no S3, no price service and no record services. */
const offline = {
  without: ['Read from Kafka', 'Write to S3'],
  replace: { 'Look up price': UpdateAttribute({ price: '9' }), Convert: UpdateAttribute({}) },
};

onEach(
  ({ cluster: newCluster }) => {
    test('takes FlowFiles anywhere, and shows them everywhere without changing where they go', async () => {
      await using cluster = newCluster();
      const orders = await cluster.deployFlow((await loadOrders()).withParameters({ region: 'eu' }), offline);
      await orders.send('Validate', ORDER);

      const [valid] = await orders.receive('Validate', { ...PATIENT, relationship: 'matched', count: 1 });
      const [enriched] = await orders.receive('Enrich/out', { ...PATIENT, count: 1 });
      const [stored] = await orders.receive('Write to S3', { ...PATIENT, count: 1 });
      expect(valid.attributes).toMatchObject({ source: 'test', 'order.id': '1' });
      expect(enriched.attributes).toMatchObject({ region: 'eu', site: 'NORTH', price: '9' });
      expect([stored.attributes.filename, stored.text]).toEqual(['1.json', '{"id":1}']);

      await orders.send('Archive/in', { content: '{"id":2}', attributes: { 'order.id': '2' } });
      await orders.send('Read from Kafka', { content: '{"id":3}' });
      expect(texts(await orders.receive('Write to S3', PATIENT)).sort()).toEqual(['{"id":2}', '{"id":3}']);
    });

    test('gives out more FlowFiles than a queue listing holds', async () => {
      await using cluster = newCluster();
      const orders = await cluster.deployFlow(await loadOrders(), {
        ...offline,
        without: ['Read from Kafka', 'Archive'],
      });
      const sent = Array.from({ length: 250 }, (_, id) => ({ content: `{"id":${id}}` }));
      await orders.send('Validate', sent);
      const received = await orders.receive('Archive', { ...PATIENT, count: 250 });
      expect(texts(received).sort()).toEqual(sent.map(({ content }) => content).sort());
    });

    test('runs one group, with the variables of its parent, which an attribute still overrides', async () => {
      await using cluster = newCluster();
      const enrich = await cluster.deployFlow(await loadOrders(), { group: 'Enrich', without: ['Look up price'] });
      await enrich.send('in', [{ content: 'a' }, { content: 'b', attributes: { site: 'south' } }]);
      const sites = (await enrich.receive('Look up price', PATIENT)).map(
        ({ text, attributes }) => `${text} ${attributes.site}`,
      );
      expect(sites.sort()).toEqual(['a NORTH', 'b SOUTH']);
    });

    test('does not let the successor of a removed processor run by itself', async () => {
      await using cluster = newCluster();
      const flow = (await loadOrders()).withParameters({ 'prices.password': 'hunter2' });
      const enrich = await cluster.deployFlow(flow, { group: 'Enrich', without: ['Tag'] });
      await enrich.send('in', ORDER);
      expect(await enrich.receive('Tag', PATIENT)).toHaveLength(1);
      expect((await enrich.logs()).filter(({ level }) => level === 'error')).toEqual([]);
    });

    test('takes a replaced source and processor, and an overridden property', async () => {
      await using cluster = newCluster();
      const orders = await cluster.deployFlow(await loadOrders(), {
        ...offline,
        without: ['Write to S3'],
        replace: {
          'Read from Kafka': GenerateFlowFile({ customText: '{"key":7}' }),
          'Look up price': ReplaceText({ searchValue: '7', replacementValue: '8' }),
          Convert: UpdateAttribute({}),
        },
        properties: { Validate: { 'order.id': '$.key' } },
      });
      const [stored] = await orders.receive('Write to S3', { ...PATIENT, count: 1 });
      expect([stored.attributes.filename, stored.text]).toEqual(['7.json', '{"key":8}']);
    });

    test.each([
      ["takes its parent group's service", [], 'services'],
      [
        'takes a replaced service',
        [{ identifier: 'tls', name: 'TLS', type: 'com.example.VaultSSLService' }],
        'replace',
      ],
    ])('%s', async (_, controllerServices, edit) => {
      const post = {
        name: 'Post',
        type: 'org.apache.nifi.processors.standard.InvokeHTTP',
        properties: {
          'HTTP Method': 'POST',
          'HTTP URL': 'https://prices:4430/contentListener',
          'SSL Context Service': 'tls',
        },
        autoTerminatedRelationships: ['Original', 'Response', 'Retry', 'No Retry', 'Failure'],
        propertyDescriptors: { 'SSL Context Service': { identifiesControllerService: true } },
      };
      const flowContents = {
        inputPorts: [{ identifier: 'in', name: 'in' }],
        processors: [{ identifier: 'post', ...post }],
        connections: [{ source: { id: 'in' }, destination: { id: 'post' } }],
        controllerServices,
      };
      const flow = parseFlow(JSON.stringify({ flowContents, externalControllerServices: { tls: { name: 'TLS' } } }));

      await using cluster = newCluster();
      const { cert, key, caCert } = (await cluster.certificate('prices')).files;
      const prices = await cluster.deployFlow(ListenHTTP(4430, { cert, key }), { name: 'prices', engine: 'embedded' });
      const client = await cluster.deployFlow(flow, { [edit]: { TLS: SSLContextService({ caCert }) } });
      await client.send('in', ORDER);
      expect(texts(await prices.receive('ListenHTTP', PATIENT))).toEqual([ORDER.content]);
    });

    test('reports a failure that the export auto-terminates, unless the test excuses it', async () => {
      const afterBadOrder = async (edits) => {
        await using cluster = newCluster();
        const orders = await cluster.deployFlow(await loadOrders(), { ...offline, ...edits });
        await orders.send('Validate', [ORDER, { content: '{not json' }]);
        return await orders.receive('Write to S3', PATIENT);
      };
      await expect(afterBadOrder({})).rejects.toThrow(/failure.*Validate|Validate.*failure/s);
      expect(await afterBadOrder({ terminate: { Validate: 'failure' } })).toHaveLength(1);
    });

    test('is refused with all that it lacks, in one error', async () => {
      await using cluster = newCluster();
      // The official image has Apache's ConsumeKafka.
      const text = readFileSync('fixtures/flows/orders.json', 'utf8').replace(
        'org.apache.nifi.kafka.processors',
        'com.example',
      );
      await expect(cluster.deployFlow(parseFlow(text))).rejects.toThrow(
        /prices\.password.*Shared reader.*kafka\.password.*ConsumeKafka.*1\.28\.1/s,
      );
    });

    test('runs beside a provided parameter and a disabled processor of an unknown type', async () => {
      const definition = JSON.parse(readFileSync('fixtures/flows/orders.json', 'utf8'));
      definition.parameterContexts.Shared.parameters.push({ name: 'vault.token', sensitive: true, provided: true });
      definition.flowContents.processors[0].scheduledState = 'DISABLED';
      await using cluster = newCluster();
      const orders = await cluster.deployFlow(parseFlow(JSON.stringify(definition)), {
        without: ['Enrich', 'Archive'],
      });
      await orders.send('Validate', ORDER);
      expect(texts(await orders.receive('Enrich', PATIENT))).toEqual([ORDER.content]);
    });

    test('shows no sensitive value', async () => {
      await using cluster = newCluster();
      const flow = (await loadOrders()).withParameters({ 'prices.password': 'hunter2-parameter' });
      const lookUp = (properties) => ({ group: 'Enrich', properties: { 'Look up price': properties } });
      const problems = await cluster.validateFlow(flow, lookUp({ 'Request Password': 'hunter2-#{absent}' }));
      expect(problems).toMatchObject([{ component: 'Look up price', subject: 'Request Password' }]);

      // The attribute is not set, so there is no URL: the request fails before it is sent, and is explained.
      const enrich = await cluster.deployFlow(flow, lookUp({ 'HTTP URL': '${url}', Token: Secret('hunter2-header') }));
      await enrich.send('in', ORDER);
      const failure = await enrich.receive('out', { ...PATIENT, count: 1 }).catch((error) => error);
      expect(failure.message).toContain('Look up price');

      const shown = [problems, failure, await enrich.logs(), await enrich.config(), await enrich.provenance()];
      expect(inspect(shown, { depth: null, maxStringLength: null, maxArrayLength: null })).not.toContain('hunter2');
    });
  },
  ['local', 'nifi'],
);

onEach(({ cluster: newCluster }) => {
  const loadGreeting = async () =>
    (await loadFlow('fixtures/flows/greeting.xml')).withParameters({ greeting: 'Hello' });

  test('a template takes another schedule', async () => {
    await using cluster = newCluster();
    const greeting = await cluster.deployFlow(await loadGreeting(), { schedules: { Tick: { period: '1 day' } } });
    expect(texts(await greeting.receive('Greet', PATIENT))).toEqual(['Hello, Zoë & Jo']);
  });

  test('a template runs without its source, and with a processor replaced', async () => {
    await using cluster = newCluster();
    const edits = { without: ['Tick'], replace: { Greet: UpdateAttribute({ greeted: '#{greeting}' }) } };
    const greeting = await cluster.deployFlow(await loadGreeting(), edits);
    await greeting.send('Tick', { content: 'Sam' });
    expect(await greeting.receive('Greet', PATIENT)).toMatchObject([{ text: 'Sam', attributes: { greeted: 'Hello' } }]);
  });
});

onEach(
  ({ cluster: newCluster }) => {
    test('a configuration of MiNiFi C++ runs with a property and a schedule overridden', async () => {
      await using cluster = newCluster(new SingleFileOutputValidator('test'));
      await cluster.putTestData('test');
      await cluster.deployFlow(await loadFlow('fixtures/flows/edge.yml'), {
        properties: { Keep: { Permissions: '0644' } },
        schedules: { Collect: { period: '10 millis' } },
      });
      expect(await cluster.checkOutput(PATIENT)).toBe(true);
    });
  },
  ['minifi-cpp'],
);
