import {
  AttributesToJSON,
  ConvertRecord,
  CryptographicHashContent,
  EvaluateJsonPath,
  GetFile,
  JsonOutputValidator,
  JsonRecordSetWriter,
  MultiFileOutputValidator,
  NamedFilesOutputValidator,
  PutFile,
  ReplaceText,
  RouteText,
  SingleFileOutputValidator,
  SplitText,
  UpdateAttribute,
  XMLReader,
  type AnyFlow,
  type OutputValidator,
  type ReplaceTextOptions,
} from 'nifi-testkit';
import { onEach, PATIENT, type Target } from './support/targets';

const input = GetFile('/tmp/input');
const output = PutFile('/tmp/output');

async function expectOutput(target: Target, flow: AnyFlow, content: string, validator: OutputValidator) {
  await using cluster = target.cluster(validator);
  await cluster.putTestData(content, { name: 'in.txt' });
  await cluster.deployFlow(flow);
  await cluster.assertOutput(PATIENT);
}

onEach((target) => {
  test('AttributesToJSON writes the chosen attributes', async () => {
    const flow = input
      .to(UpdateAttribute({ city: 'Zürich "old town"' }))
      .to(AttributesToJSON({ attributesList: 'filename, city, absent', destination: 'flowfile-content' }))
      .to(output);
    await expectOutput(
      target,
      flow,
      'gone',
      new JsonOutputValidator({ filename: 'in.txt', city: 'Zürich "old town"', absent: '' }),
    );
  });

  test('EvaluateJsonPath reads into attributes, and into content', async () => {
    const flow = input
      .to(EvaluateJsonPath({ destination: 'flowfile-attribute', filename: '$.order.id' }))
      .to(EvaluateJsonPath({ item: '$.order.items[1].name' }))
      .to(output);
    const order = JSON.stringify({ order: { id: 42, items: [{ name: 'nut' }, { name: 'bolt' }] } });
    await expectOutput(target, flow, order, new NamedFilesOutputValidator({ '42': 'bolt' }));
  });

  test('SplitText repeats the header line in every split', async () => {
    const flow = input
      .to(SplitText({ lineSplitCount: 2, headerLineCount: 1 }))
      .to(UpdateAttribute({ filename: '${fragment.index}' }))
      .to(output);
    await expectOutput(
      target,
      flow,
      'id\n1\n2\n3\n4\n5\n',
      new MultiFileOutputValidator(['id\n1\n2', 'id\n3\n4', 'id\n5']),
    );
  });

  test('RouteText sorts lines by pattern', async () => {
    const flow = input.to(
      RouteText({ matchingStrategy: 'Matches Regular Expression', numbers: '\\d+|-\\d+', words: '[a-z]+' }).route({
        numbers: PutFile('/tmp/output/numbers'),
        words: PutFile('/tmp/output/words'),
        unmatched: PutFile('/tmp/output/rest'),
      }),
    );
    const expected = { 'numbers/in.txt': '12\n-3\n', 'words/in.txt': 'dd\n', 'rest/in.txt': '4x\n' };
    await expectOutput(target, flow, '12\ndd\n4x\n-3\n', new NamedFilesOutputValidator(expected));
  });

  test('a content hash gives the known digests', async () => {
    const flow = input
      .to(CryptographicHashContent({ hashAlgorithm: 'MD5' }))
      .to(CryptographicHashContent())
      .to(UpdateAttribute({ filename: "${content_MD5}.${'content_SHA-256'}" }))
      .to(output);
    const name = '900150983cd24fb0d6963f7d28e17f72.ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad';
    await expectOutput(target, flow, 'abc', new NamedFilesOutputValidator({ [name]: 'abc' }));
  });

  test.each<[ReplaceTextOptions, string]>([
    [{ replacementStrategy: 'Prepend', replacementValue: '${filename}: ' }, 'in.txt: a.b 12\nin.txt: ${filename}\n'],
    [{ replacementStrategy: 'Append', replacementValue: ' 5$' }, 'a.b 12 5$\n${filename} 5$\n'],
    [{ replacementStrategy: 'Surround', textToPrepend: '<', textToAppend: '>' }, '<a.b 12>\n<${filename}>\n'],
    [
      { replacementStrategy: 'Regex Replace', searchValue: '(\\w)\\.(\\w)', replacementValue: '$2<$1' },
      'b<a 12\n${filename}\n',
    ],
    [
      { replacementStrategy: 'Regex Replace', searchValue: '(\\d+)', replacementValue: '$ $1' },
      'a.b $ $1\n${filename}\n',
    ],
    [{ replacementStrategy: 'Literal Replace', searchValue: '.', replacementValue: '$1' }, 'a$1b 12\n${filename}\n'],
    [{ replacementStrategy: 'Always Replace', replacementValue: 'x' }, 'x\nx\n'],
    [{ replacementStrategy: 'Always Replace', replacementValue: 'x', evaluationMode: 'Entire text' }, 'x'],
    [{ replacementStrategy: 'Substitute Variables' }, 'a.b 12\nin.txt\n'],
  ])('ReplaceText with %j', async (options, expected) => {
    await expectOutput(
      target,
      input.to(ReplaceText(options)).to(output),
      'a.b 12\n${filename}\n',
      new SingleFileOutputValidator(expected),
    );
  });
});

onEach(
  (target) => {
    test('ConvertRecord turns XML into JSON through two controller services', async () => {
      const convert = ConvertRecord({
        recordReader: XMLReader({ expectRecordsAsArray: 'true' }),
        recordWriter: JsonRecordSetWriter(),
      });
      const xml =
        '<people><person><name>Ada</name><age>36</age></person><person><name>Alan</name><age>41</age></person></people>';
      const people = [
        { name: 'Ada', age: 36 },
        { name: 'Alan', age: 41 },
      ];
      await expectOutput(target, input.to(convert).to(output), xml, new JsonOutputValidator(people));
    });
  },
  ['nifi'],
);
