import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import * as needs from './support/needs';

const FOLDER = resolve('.cache/docs');
const pages = [
  'README.md',
  ...readdirSync('docs')
    .filter((name) => name.endsWith('.md'))
    .map((name) => `docs/${name}`),
];
const examples = pages.flatMap((page) =>
  [...readFileSync(page, 'utf8').matchAll(/^```ts\n(.*?)^```/gms)].map(([, source], index) => ({
    name: `${page}, example ${index + 1}`,
    path: join(FOLDER, `${page.replace(/\W/g, '-')}-${index + 1}.ts`),
    source,
  })),
);

rmSync(FOLDER, { recursive: true, force: true });
mkdirSync(FOLDER, { recursive: true });
for (const { path, source } of examples) writeFileSync(path, source);

test('the examples compile under strict settings', () => {
  const compilerOptions = {
    strict: true,
    target: 'es2022',
    module: 'nodenext',
    skipLibCheck: true,
    noEmit: true,
    types: ['jest', 'node'],
  };
  writeFileSync(join(FOLDER, 'tsconfig.json'), JSON.stringify({ compilerOptions }));
  expect(spawnSync('npx', ['tsc', '-p', FOLDER], { encoding: 'utf8' })).toMatchObject({ status: 0, stdout: '' });
});

test('every link leads to a file, and to a heading that it has', () => {
  const anchors = (page) =>
    [...readFileSync(page, 'utf8').matchAll(/^#+ (.*)/gm)].map(([, title]) =>
      title
        .toLowerCase()
        .replace(/[^\w -]/g, '')
        .replaceAll(' ', '-'),
    );
  const broken = pages.flatMap((page) =>
    [...readFileSync(page, 'utf8').matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g)].flatMap(
      ([link, file, anchor]) => {
        const target = file ? join(dirname(page), file) : page;
        return existsSync(target) && (!anchor || anchors(target).includes(anchor)) ? [] : `${page}: ${link}`;
      },
    ),
  );
  expect(broken).toEqual([]);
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
