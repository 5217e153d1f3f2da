import { UploadedNars } from './nars';

/** Answers as NiFi does in the moment after it has installed the parent, which a real one is in only by chance. */
function nifi(lateReads: number) {
  const coordinate = (artifact) => ({ group: 'com.example', artifact, version: '1' });
  const summaryOf = (id) => ({
    identifier: id,
    coordinate: coordinate(id),
    dependencyCoordinate: id === 'child' ? coordinate('parent') : undefined,
    state: id === 'child' && lateReads-- > 0 ? 'Missing Dependency' : 'Installed',
  });
  return {
    bytes: async (_method, _path, _content, { filename }) => JSON.stringify({ narSummary: { identifier: filename } }),
    get: async (path) => ({ narSummary: summaryOf(path.split('/').at(-1)) }),
  } as never;
}

const nars = (...names) => names.map((name) => ({ kind: 'nar' as const, name, content: Buffer.from(name) }));

test('a NAR that comes before its parent is waited for', async () => {
  await expect(new UploadedNars().replaceWith(nifi(3), nars('child', 'parent'))).resolves.toBeUndefined();
});

test('a NAR whose parent does not come is refused at once', async () => {
  await expect(new UploadedNars().replaceWith(nifi(3), nars('child'))).rejects.toThrow(
    'needs the NAR com.example:parent:1',
  );
});
