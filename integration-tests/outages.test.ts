import { once } from 'node:events';
import { DockerTestCluster, InvokeHTTP, ListenHTTP, LocalTestCluster, Processor } from 'nifi-testkit';
import * as needs from './support/needs';
import { BRIEF, failureOf, onEach, PATIENT } from './support/targets';

const DEBIAN = 'nifi-testkit/debian:bookworm';

/** Posts what it is sent, and tries again after a failure. */
function poster(url) {
  const post = InvokeHTTP(url, { method: 'POST' }).named('Post');
  return ListenHTTP(8081).to(post.route({ Failure: post }));
}

onEach(
  ({ cluster: newCluster }) => {
    test('a stopped stub refuses connections, and gets the data once it is started', async () => {
      await using cluster = newCluster();
      const api = await cluster.stub('api.example.com', 80);
      const flow = await cluster.deployFlow(poster('http://api.example.com/orders'));
      await flow.send('Post', { content: 'before' });
      await flow.receive('Post', { relationship: 'Original', count: 1, ...PATIENT });

      await api.stop();
      await api.stop();
      await flow.send('Post', { content: 'during' });
      const [failed] = await flow.receive('Post', { relationship: 'Failure', atLeast: 1, ...PATIENT });
      expect(failed.attributes['invokehttp.java.exception.class']).toBe('java.net.ConnectException');
      expect(await failureOf(api.pause())).toBe('The stub api.example.com:80 cannot be paused while it is stopped.');

      await api.start();
      await flow.receive('Post', { relationship: 'Original', count: 1, ...PATIENT });
      expect(api.requests.map(({ text }) => text)).toEqual(['before', 'during']);
    });

    test.each([
      ['pause', 'unpause'],
      ['disconnect', 'reconnect'],
    ])('%s holds a call to a stub on an open connection, and %s lets it through', async (begin, end) => {
      await using cluster = newCluster();
      const api = await cluster.stub('api.example.com', 80);
      const flow = await cluster.deployFlow(poster('http://api.example.com/orders'));
      await flow.send('Post', { content: 'before' });
      await flow.receive('Post', { relationship: 'Original', count: 1, ...PATIENT });

      await api[begin]();
      await flow.send('Post', { content: 'during' });
      await failureOf(flow.receive('Post', { relationship: 'Original', count: 0, ...BRIEF }));
      expect(api.requests).toHaveLength(1);

      await api[end]();
      await flow.receive('Post', { relationship: 'Original', count: 1, ...PATIENT });
      expect(api.requests.map(({ text }) => text)).toEqual(['before', 'during']);
    });

    test('stopping a stub leaves another on the same port alone', async () => {
      await using cluster = newCluster();
      const down = await cluster.stub('down.example.com', 80);
      await cluster.stub('up.example.com', 80, () => 'up');
      await down.stop();

      expect(await (await cluster.fetch('http://up.example.com')).text()).toBe('up');
      await expect(cluster.fetch('http://down.example.com')).rejects.toMatchObject({ code: 'UNREACHABLE' });
      expect(down.requests).toEqual([]);
    });

    test('stopping a TCP stub closes its connections', async () => {
      await using cluster = newCluster();
      const echo = await cluster.stubTcp('echo', 7, (socket) => socket.pipe(socket));
      const socket = await cluster.connect('echo', 7);
      socket.write('hello');
      expect(String(await once(socket, 'data'))).toBe('hello');

      const closed = new Promise((resolve) => socket.on('close', resolve));
      await echo.stop();
      await closed;
      expect(await failureOf(cluster.connect('echo', 7))).toContain('ECONNREFUSED');
    });
  },
  ['local', 'nifi'],
);

needs.suite('a service', [needs.image(DEBIAN)], () => {
  /** Tells each client how often it has been started. */
  const script = `
    $| = 1;
    use IO::Socket::INET;
    open(my $log, '>>', '/starts'); print $log 'x'; close $log;
    select(undef, undef, undef, 0.2);
    my $server = IO::Socket::INET->new(LocalPort => 7000, Listen => 5, ReuseAddr => 1);
    print "listening\\n";
    while (my $client = $server->accept) { print $client -s '/starts'; close $client }`;
  const counter = { name: 'counter', image: DEBIAN, command: ['perl', '-e', script], ready: { log: 'listening' } };
  const ask = async (service) => String(await once(await service.connect(7000), 'data'));

  test('keeps its files across a stop, is ready after a start, and fails no check meanwhile', async () => {
    await using cluster = new DockerTestCluster();
    const service = await cluster.addService(counter);
    expect(await ask(service)).toBe('1');

    await service.stop();
    expect(await failureOf(service.connect(7000))).toContain('ECONNREFUSED');
    expect(await cluster.eventually(() => 'no death')).toBe('no death');

    await service.start();
    await service.start();
    expect(await ask(service)).toBe('2');
  });

  test.each([
    ['pause', 'unpause'],
    ['disconnect', 'reconnect'],
  ])('answers nothing between %s and %s', async (begin, end) => {
    await using cluster = new DockerTestCluster();
    const service = await cluster.addService(counter);
    await ask(service);
    await service[begin]();
    let answer;
    const asking = ask(service).then((text) => (answer = text));
    await failureOf(cluster.eventually(() => answer, BRIEF));

    await service[end]();
    expect(await asking).toBe('1');
  });

  test('can be disposed while it is paused', async () => {
    const cluster = new DockerTestCluster();
    await (await cluster.addService(counter)).pause();
    await cluster.dispose();

    await using next = new DockerTestCluster();
    expect(await ask(await next.addService(counter))).toBe('1');
  });

  test('is ready at a later occurrence of a line, however much it prints in between', async () => {
    await using cluster = new DockerTestCluster();
    const lines = 'echo ready; sleep 0.5; seq 3000; touch /done; echo ready; sleep 600';
    const plan = { image: DEBIAN, command: ['sh', '-c', lines] };
    const service = await cluster.addService({ ...plan, name: 'twice', ready: { log: /^ready$/g, times: 2 } });
    expect(await service.exec(['test', '-e', '/done'])).toMatchObject({ exitCode: 0 });

    const thrice = cluster.addService({ ...plan, name: 'thrice', ready: { log: 'ready', times: 3 }, timeoutMs: 1000 });
    expect(await failureOf(thrice)).toContain('it has not printed ready 3 times');
    const noLog = cluster.addService({ ...plan, name: 'no-log', ready: { times: 2 } });
    expect(await failureOf(noLog)).toContain('needs "ready.log"');
  });
});

needs.suite('UDP', [needs.nifi], () => {
  const syslog = () => Processor('ListenSyslog', { Protocol: 'UDP', Port: '5140' }).named('Syslog');

  test('a burst far larger than the socket buffer arrives whole', async () => {
    await using cluster = new DockerTestCluster();
    const flow = await cluster.deployFlow(syslog());
    const bodies = Array.from({ length: 1500 }, (_, index) => `su: attempt ${index} ${'x'.repeat(900)}`);

    const messages = bodies.map((body) => `<34>Oct 11 22:14:15 gate ${body}`);
    await cluster.sendUdp(flow.name, 5140, messages);

    const received = await flow.receive('Syslog', { relationship: 'success', count: bodies.length, ...PATIENT });
    expect(received.map(({ attributes }) => attributes['syslog.body']).sort()).toEqual(bodies.sort());
  });

  test('a message that nothing can take is refused', async () => {
    await using cluster = new DockerTestCluster();
    const flow = await cluster.deployFlow(syslog(), { name: 'logs' });

    expect(await failureOf(cluster.sendUdp('logs', 514, 'lost'))).toBe(
      'Could not send UDP to logs:514: nothing listens for UDP on that port.',
    );
    expect(await failureOf(cluster.sendUdp('logs', 5140, Buffer.alloc(70_000)))).toContain('65507 bytes at most');
    await flow.receive('Syslog', { relationship: 'success', count: 0, ...PATIENT });
  });
});

test('UDP needs a container', async () => {
  await using cluster = new LocalTestCluster();
  const flow = await cluster.deployFlow(ListenHTTP(8081));
  expect(await failureOf(cluster.sendUdp(flow.name, 514, 'text'))).toContain('Sending UDP needs a container');
});
