import {
  GetFile,
  NamedFilesOutputValidator,
  NoOutputValidator,
  parseFlow,
  Processor,
  PutFile,
  SingleFileOutputValidator,
  toFlowDefinition,
  UpdateAttribute,
} from 'nifi-testkit';
import { BRIEF, failureOf, onEach, PATIENT } from './support/targets';

const exported = (flow) => parseFlow(JSON.stringify(toFlowDefinition(flow)));
const named = (files) => new NamedFilesOutputValidator(files);

onEach((target) => {
  test("a flow's folders work as they are, and the next test finds them empty", async () => {
    const flow = exported(GetFile('#{in}').to(PutFile('/data/out')).withParameters({ in: '/data/in' }));
    const containers = [];
    for (const name of ['first.csv', 'second.csv']) {
      await using cluster = target.cluster();
      const deployment = await cluster.deployFlow(flow);
      await cluster.putFile(`/data/in/${name}`, 'a,b');

      const [{ attributes }] = await deployment.receive('GetFile', { count: 1, ...PATIENT });
      expect(attributes['absolute.path']).toBe('/data/in/');
      await cluster.assertOutput(named({ [name]: 'a,b' }), PATIENT);
      expect(String(await cluster.readFile(`/data/out/${name}`))).toBe('a,b');
      containers.push(await deployment.containerId());
    }
    expect(containers[1]).toBe(containers[0]);
  });

  test.each([
    ['Windows paths', 'E:\\in\\a', 'E:\\In', 'e:\\stage\\${filename}', 'E:/Stage/', '\\\\nas\\share'],
    ['relative paths', 'in/a', './in', 'stage', '/opt/nifi/nifi-current/stage', './out/'],
    ['folders that the image has', '/mnt/a', '/mnt', '/var/tmp/../tmp', '/var/tmp', '/srv'],
  ])('%s work, also for a folder that is written and read again', async (_, file, source, written, read, output) => {
    await using cluster = target.cluster();
    await cluster.deployFlow(exported([GetFile(source).to(PutFile(written)), GetFile(read).to(PutFile(output))]));
    await cluster.putFile(file, 'text');

    await cluster.assertOutput(new SingleFileOutputValidator('text'), PATIENT);
    expect(String(await cluster.readFile(`${output.replace(/\/$/, '')}/a`))).toBe('text');
  });

  test('a file that the flow passes over is named by its own path', async () => {
    await using cluster = target.cluster();
    await cluster.putFile('/data/in/a.txt', 'text');
    await cluster.deployFlow(GetFile('/data/in', { fileFilter: '.*\\.csv' }).to(PutFile('/data/out')));

    const failure = await failureOf(cluster.assertOutput(new NoOutputValidator(), BRIEF));
    expect(failure).toContain(' /data/in/a.txt');
    expect(failure).not.toContain('.root');
    expect(await failureOf(cluster.putFile('/data/in/a.txt', 'other'))).toContain('write /data/in/a.txt: a file');
  });
});

onEach(
  (target) => {
    test('sources that leave their files account for them, and a check can let one stay', async () => {
      await using cluster = target.cluster();
      await cluster.putFile('/data/drop/a.csv', 'listed');
      await cluster.putFile('/data/drop/notes.txt', 'passed over');
      await cluster.putFile('/var/log/app/app.log', 'one\n');
      const list = Processor('ListFile', { 'Input Directory': '/data/drop', 'File Filter': '.*csv' });
      const tail = Processor('TailFile', { 'File to Tail': '/var/log/app/app.log' }).to(PutFile('/data/out'));
      await cluster.deployFlow([list.to(Processor('FetchFile')).to(PutFile('/data/out')), tail]);

      const limits = { waiting: ['/data/drop/notes.txt'], ...PATIENT };
      await cluster.assertOutput(named({ 'a.csv': 'listed', 'app.0-4.log': 'one\n' }), limits);
      expect(await cluster.unreadInput()).toEqual(['/data/drop/notes.txt']);
    });

    test('a flow finds files at fixed paths, and writes where an attribute says', async () => {
      await using cluster = target.cluster();
      await cluster.putFile('/etc/orders/header.txt', 'head ');
      const fetch = Processor('FetchFile', { 'File to Fetch': '/opt/reference/${code}.txt' });
      const merge = Processor('MergeContent', {
        'Delimiter Strategy': 'Filename',
        'Header File': '/etc/orders/header.txt',
      });
      const aim = UpdateAttribute({ base: '/archive/orders', filename: 'a' });
      const flow = await cluster.deployFlow(fetch.to(merge).to(aim).to(PutFile('${base}/${code}')));
      await cluster.putFile('/opt/reference/eu.txt', 'Europe');
      await flow.send('FetchFile', { attributes: { code: 'eu' } });

      await cluster.assertOutput(named({ 'eu/a': 'head Europe' }), PATIENT);
    });
  },
  ['local', 'embedded', 'nifi'],
);

onEach(
  (target) => {
    test('a file of the image is not replaced in silence', async () => {
      await using cluster = target.cluster();
      await cluster.deployFlow(UpdateAttribute({}));
      expect(await failureOf(cluster.putFile('/etc/passwd', ''))).toContain("The engine's image has /etc/passwd");
    });
  },
  ['nifi'],
);
