import { ReflectionKind, type DeclarationReflection, type SignatureReflection } from 'typedoc';
import { MarkdownPageEvent, MarkdownTheme, MarkdownThemeContext } from 'typedoc-plugin-markdown';
import { NOTICE, table } from './markdown';
import type { Api } from './read-api';
import { TOPICS } from './topics';

const VALUES = ReflectionKind.Class | ReflectionKind.Function | ReflectionKind.Variable;

/** An editor shows the path of a guide in a user's project, and a page links to it. */
const SEE = /\*\*See\*\*\s+node\\?_modules\/nifi-testkit\/docs\/(\S+)/g;

/** The pages that TypeDoc does not make. */
const OTHER_PAGES = [
  ['[Command line](cli.md)', 'Every command and option of `npx nifi-testkit`.'],
  ['[Environment variables](environment.md)', 'Every variable that the package reads.'],
  ['[Factories](factories.md)', 'The processors and controller services that have a typed factory.'],
  ['[The embedded engine](embedded.md)', 'The processors, properties and functions that it supports.'],
];

/** Writes the index and a page for each topic into a folder. */
export async function writeApiPages({ app, project }: Api, folder: string): Promise<void> {
  app.renderer.defineTheme('brief', BriefTheme);
  app.options.setValue('theme', 'brief');
  app.options.setValue('cleanOutputDir', false);
  app.options.setValue('out', folder);
  app.renderer.on(MarkdownPageEvent.END, (page) => {
    const topic = TOPICS.find((each) => each.page === page.model.name);
    const text = topic ? `# ${topic.title}\n\n${topic.summary}\n\n${page.contents}` : indexOf(project.children!);
    page.contents = `${NOTICE}\n\n${text.trim().replace(SEE, 'See the guide [$1](../$1).')}\n`;
  });
  await app.generateOutputs(project);
}

function indexOf(modules: readonly DeclarationReflection[]): string {
  const rows = TOPICS.map(({ page, title, summary }) => {
    const { children = [] } = modules.find(({ name }) => name === page)!;
    const values = children.filter((child) => child.kindOf(VALUES));
    return [`[${title}](${page}.md)`, summary, values.map(({ name }) => `\`${name}\``).join(', ')];
  });
  return [
    '# Reference',
    'These pages have the same help as your editor shows. Import each name from `nifi-testkit`, unless its heading names another path. To learn by task, start from the [README](../../README.md).',
    table(['API', 'What it covers', 'Classes and functions'], rows),
    table(['Other pages', 'What they list'], OTHER_PAGES),
  ].join('\n\n');
}

/** A signature says what its parameters and its result are, so this theme gives them no sections of their own. */
class BriefTheme extends MarkdownTheme {
  override getRenderContext(page: MarkdownPageEvent<DeclarationReflection>): MarkdownThemeContext {
    const context = new MarkdownThemeContext(this, page, this.application.options);
    const { partials } = context;
    const signatures = (model: DeclarationReflection): string =>
      model.signatures!.map((each) => partials.signature(each, { headingLevel: 0 })).join('\n\n');
    context.partials = {
      ...partials,
      signatures,
      constructor: signatures,
      signatureReturns: (model) => optionsOf(model, context),
      inheritance: () => '',
      comment: (model, options) => partials.comment(model, { ...options, headingLevel: undefined }),
    };
    return context;
  }
}

/** The help of the options that a signature declares in place. */
function optionsOf({ parameters = [] }: SignatureReflection, { helpers }: MarkdownThemeContext): string {
  return parameters
    .flatMap(({ type }) => (type?.type === 'reflection' && type.declaration.children) || [])
    .map(({ name, comment }) => `- \`${name}\`: ${helpers.getCommentParts(comment?.summary ?? [])}`)
    .join('\n');
}
