import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { zipSync } from 'fflate';
import { readNarManifest } from './nar-manifest';

const folder = mkdtempSync(join(tmpdir(), 'nar-'));
afterAll(() => rmSync(folder, { recursive: true }));

const narWith = (xml: string) => zipSync({ 'META-INF/docs/extension-manifest.xml': Buffer.from(xml) });
function read(content: Uint8Array) {
  writeFileSync(join(folder, 'my.nar'), content);
  return readNarManifest(join(folder, 'my.nar'));
}

test('reads a manifest that has a BOM and no coordinates', async () => {
  const extension = '<extension><name>a.B</name><type>PROCESSOR</type><properties/></extension>';
  const { processors } = await read(
    narWith(`\uFEFF<extensionManifest><extensions>${extension}</extensions></extensionManifest>`),
  );
  expect(processors).toMatchObject([{ type: 'a.B', properties: [], relationships: [] }]);
});

test.each([
  ['text', Buffer.from('This is no archive, although it is long enough to be one.'), 'it is not a NAR'],
  ['a truncated NAR', narWith('<extensionManifest/>').subarray(0, 80), 'truncated'],
  ['a jar', zipSync({ 'A.class': Buffer.of(1) }), 'it has no META-INF/docs/extension-manifest.xml'],
  ['a NAR of interfaces only', narWith('<extensionManifest><extensions/></extensionManifest>'), 'lists no processors'],
  ['broken XML', narWith('<extensionManifest><extensions>'), 'the XML ends too early'],
])('refuses %s', async (_, content, reason) => {
  await expect(read(content)).rejects.toThrow(reason);
});

test('names a file that is missing', async () => {
  await expect(readNarManifest(join(folder, 'absent.nar'))).rejects.toThrow(/absent\.nar: ENOENT/);
});
