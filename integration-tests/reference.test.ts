import { execFileSync } from 'node:child_process';
import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { SYSTEMS } from '../dist/catalog/systems';
import { filesBelow } from './support/links';

describe('the generated pages', () => {
  const folder = mkdtempSync(join(tmpdir(), 'reference-'));
  let printed;
  beforeAll(() => {
    const args = ['-r', 'esbuild-register', 'tools/reference/main.ts', folder];
    printed = execFileSync(process.execPath, args, { encoding: 'utf8' });
  });
  afterAll(() => rmSync(folder, { recursive: true }));

  test('every public class, method and option has editor help', () => {
    expect(printed).toBe('');
  });

  test('are current; if not, run npm run reference', () => {
    const read = (...path) => readFileSync(join(...path), 'utf8').replaceAll('\r', '');
    const pages = readdirSync(folder);
    expect(pages.filter((page) => read(folder, page) !== read('docs/reference', page))).toEqual([]);
    expect(readdirSync('docs/reference').filter((page) => !pages.includes(page))).toEqual([
      'embedded.md',
      'environment.md',
    ]);
  });
});

test('the table of environment variables has all that the source reads, and no others', () => {
  // The kit's own processes, the test runners and the package managers set these.
  const internal =
    /^(NIFI_TESTKIT_(PYTHON|ROOT|SPOOL|WORKER)|RELAY_KEY|TZ|JEST_WORKER_ID|VITEST.*|NODE_(OPTIONS|TEST_CONTEXT))$/;
  // Libraries read the first two, and the names of the others are computed.
  const images = ['nifi', 'minifi_cpp', ...Object.keys(SYSTEMS)].map(
    (kind) => `NIFI_TESTKIT_${kind.toUpperCase()}_IMAGE`,
  );
  const unseen = ['DEBUG', 'TMPDIR', ...images];
  const reading = /\b(NIFI_TESTKIT_\w+)|\benv\??(?:\.\[?'?|\[')([A-Z]\w+)|\{([^{}]*)\} = process\.env/g;

  const read = filesBelow('.', 'src')
    .filter((file) => /(?<!\.test)\.m?ts$/.test(file))
    .flatMap((file) => [...readFileSync(file, 'utf8').matchAll(reading)])
    .flatMap(([, ...found]) => found.join(' ').match(/\b[A-Z][A-Z\d_]+\b/g) ?? []);
  const listed = readFileSync('docs/reference/environment.md', 'utf8').match(/(?<=^\| `)\w+/gm);

  expect(new Set(listed)).toEqual(new Set([...read, ...unseen].filter((name) => !internal.test(name))));
});
