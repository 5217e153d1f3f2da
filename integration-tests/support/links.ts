import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';

/** A page without its code, where `# text` is no heading and `a[0](b)` is no link. */
const proseOf = (page: string) => readFileSync(page, 'utf8').replace(/^ *```.*?^ *```/gms, '');

/** The anchors that GitHub and editors give the headings. A repeated one gets a number. */
function anchorsOf(page: string) {
  const anchors = new Set<string>();
  for (const [, title] of proseOf(page).matchAll(/^#+ (.*)/gm)) {
    const plain = title!
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-');
    let anchor = plain;
    for (let count = 1; anchors.has(anchor); count++) anchor = `${plain}-${count}`;
    anchors.add(anchor);
  }
  return anchors;
}

/** Whether `path` or `path#anchor` is there. */
export function leadsSomewhere(target: string) {
  const [path, anchor] = target.split('#');
  return existsSync(path!) && (!anchor || anchorsOf(path!).has(anchor));
}

/** The paths of the files at any depth below a folder, from `root`. */
export function filesBelow(root: string, folder: string) {
  return (readdirSync(join(root, folder), { recursive: true }) as string[]).map((name) => join(folder, name));
}

/** The links of the manual in this folder that lead out of it, to no file, or to no heading. */
export function brokenLinks(root: string) {
  const examples = readdirSync(join(root, 'examples')).map((name) => join('examples', name, 'README.md'));
  return [...readdirSync(root), ...filesBelow(root, 'docs'), 'examples/README.md', ...examples]
    .filter((name) => name.endsWith('.md') && existsSync(join(root, name)))
    .flatMap((name) => {
      const page = join(root, name);
      return [...proseOf(page).matchAll(/\]\((?!https?:)([^)]*)\)/g)].flatMap(([, link]) => {
        const target = link!.startsWith('#') ? page + link! : join(dirname(page), link!);
        return !relative(root, target).startsWith('..') && leadsSomewhere(target) ? [] : `${name}: ${link}`;
      });
    });
}
