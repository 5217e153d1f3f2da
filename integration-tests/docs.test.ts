import { spawnSync } from 'node:child_process';
import { cpSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import * as kit from 'nifi-testkit';
import { brokenLinks } from './support/links';
import * as needs from './support/needs';

const FOLDER = resolve('.cache/docs');
const FRAGMENTS = resolve('.cache/docs-fragments');

/** A comment above a block, such as `<!-- given port: number, next: kit.Flow -->`, declares what the block uses. */
function blocksOf(pages, language) {
  const block = new RegExp(`^(?:<!-- given ([^\\n]*) -->\\s+)?\`\`\`${language}\\n(.*?)^\`\`\``, 'gms');
  return pages.flatMap((page) =>
    [...readFileSync(page, 'utf8').matchAll(block)].map(([, given, source], index) => ({
      name: `${page}, example ${index + 1}`,
      file: `${page.replace(/\W/g, '-')}-${index + 1}.ts`,
      given,
      source,
    })),
  );
}

const pagesIn = (folder) => readdirSync(folder).flatMap((name) => (name.endsWith('.md') ? `${folder}/${name}` : []));
const pages = ['README.md', ...pagesIn('docs')];
const examples = blocksOf(pages, 'ts').map((block) => ({ ...block, path: join(FOLDER, block.file) }));

rmSync(FOLDER, { recursive: true, force: true });
mkdirSync(FOLDER, { recursive: true });
for (const { path, source } of examples) writeFileSync(path, source);

function compile(folder, settings) {
  const compilerOptions = {
    strict: true,
    target: 'es2022',
    skipLibCheck: true,
    noEmit: true,
    types: ['jest', 'node'],
    ...settings,
  };
  writeFileSync(join(folder, 'tsconfig.json'), JSON.stringify({ compilerOptions }));
  const { status, stdout } = spawnSync('npx', ['tsc', '-p', folder], { encoding: 'utf8' });
  return { status, stdout };
}

test('the examples compile under strict settings', () => {
  expect(compile(FOLDER, { module: 'nodenext' })).toEqual({ status: 0, stdout: '' });
});

test('the fragments compile, and so do the examples of the editor help', () => {
  const fragments = [...blocksOf(pages, 'ts fragment'), ...blocksOf(pagesIn('docs/reference'), 'ts')];
  rmSync(FRAGMENTS, { recursive: true, force: true });
  cpSync('fixtures/docs', FRAGMENTS, { recursive: true });
  // A fragment needs no import of the package's values, which are global here, so that its own names may hide them.
  const values = Object.keys(kit).map((name) => `declare const ${name}: typeof import('nifi-testkit').${name};`);
  writeFileSync(join(FRAGMENTS, 'values.d.ts'), values.join('\n'));
  for (const { file, given, source } of fragments) {
    const context = `import type * as kit from 'nifi-testkit'; ${given ? `declare const ${given};` : ''}`;
    writeFileSync(join(FRAGMENTS, file), `${context} ${source}`);
  }
  expect(compile(FRAGMENTS, { module: 'preserve', lib: ['es2023'] })).toEqual({ status: 0, stdout: '' });
});

test('every link leads to a file, and to a heading that it has', () => {
  expect(brokenLinks('.')).toEqual([]);
});

for (const { name, path, source } of examples) {
  const lacks = [
    source.includes('DockerTestCluster') ? needs.nifi : undefined,
    source.includes("'minifi-cpp'") ? needs.minifiCpp : undefined,
    ...[...source.matchAll(/'(nifi-testkit\/(?:postgres|sftp))'/g)].map(([, image]) => needs.image(`${image}:latest`)),
    ...[...source.matchAll(/'((?:\.cache|fixtures)\/[^']*\.[jn]ar)'/g)].map(([, file]) =>
      needs.file(file, 'run npm run images'),
    ),
  ];
  needs.suite(name, lacks, () => void require(path));
}
