import { join } from 'node:path';
import {
  Application,
  Converter,
  DeclarationReflection,
  ReflectionKind,
  TSConfigReader,
  TypeScript,
  type Context,
  type ProjectReflection,
  type Reflection,
  type TypeDocOptions,
} from 'typedoc';
import type { PluginOptions } from 'typedoc-plugin-markdown';
import manifest from '../../package.json';
import { FACTORY_KIT, topicOf, TOPICS, type Topic } from './topics';

export const ROOT = join(__dirname, '../..');

const ENTRIES = Object.entries(manifest.exports).flatMap(([path, target]) =>
  typeof target === 'string' ? [] : { specifier: manifest.name + path.slice(1), types: join(ROOT, target.types) },
);

const OPTIONS: TypeDocOptions & PluginOptions = {
  plugin: [require.resolve('typedoc-plugin-markdown')],
  tsconfig: join(__dirname, 'tsconfig.api.json'),
  entryPoints: ENTRIES.map(({ types }) => types),
  // The factories have a page of their own.
  exclude: ['**/generated/**'],
  excludeExternals: true,
  excludeProtected: true,
  skipErrorChecking: true,
  disableSources: true,
  readme: 'none',
  logLevel: 'Warn',
  sort: ['source-order'],
  groupOrder: ['Classes', 'Functions', 'Variables', 'Constructors', 'Properties', 'Accessors', 'Methods', '*'],
  router: 'module',
  flattenOutputFiles: true,
  hidePageHeader: true,
  hideBreadcrumbs: true,
  hidePageTitle: true,
  expandObjects: true,
  expandParameters: true,
  parametersFormat: 'none',
  classPropertiesFormat: 'table',
  interfacePropertiesFormat: 'table',
  typeAliasPropertiesFormat: 'table',
  typeDeclarationFormat: 'table',
  propertyMembersFormat: 'table',
  tableColumnSettings: { hideDefaults: true, hideInherited: true, hideModifiers: true, hideOverrides: true },
};

export interface Api {
  readonly app: Application;
  /** It has one module for each topic. */
  readonly project: ProjectReflection;
}

/** What the built package declares, which is also what an editor shows. */
export async function readApi(): Promise<Api> {
  const app = await Application.bootstrapWithPlugins(OPTIONS, [new TSConfigReader()]);
  app.converter.on(Converter.EVENT_RESOLVE_BEGIN, sortIntoTopics);
  app.converter.on(Converter.EVENT_RESOLVE_BEGIN, restoreClasses);
  app.converter.on(Converter.EVENT_RESOLVE_END, dropRepeats);
  const project = await app.convert();
  if (!project || app.logger.hasErrors()) throw new Error('TypeDoc could not read dist. Run npm run build.');
  return { app, project };
}

/** The path under src of the file that declares it. */
export function sourceOf(reflection: Reflection): string {
  const { project, parent } = reflection;
  return project.getSymbolIdFromReflection(reflection)?.packagePath.replace(/^\w+\//, '') ?? sourceOf(parent!);
}

function sortIntoTopics({ project }: Context): void {
  const entries = [...project.children!];
  const modules = new Map(
    TOPICS.map((topic) => {
      const module = new DeclarationReflection(topic.page, ReflectionKind.Module, project);
      project.registerReflection(module, undefined, undefined);
      project.addChild(module);
      return [topic, module];
    }),
  );
  const move = (child: DeclarationReflection, topic: Topic): void => {
    (child.parent as DeclarationReflection).removeChild(child);
    child.parent = modules.get(topic);
    modules.get(topic)!.addChild(child);
  };
  for (const entry of entries) {
    const { specifier } = ENTRIES.find(({ types }) => types.includes(`/${entry.name}.d.`))!;
    for (const child of entry.children!.slice()) {
      // The other entry points have exports of the same name, and default ones.
      if (specifier !== manifest.name) child.name = `${child.name} from ${specifier}`;
      if (child.name === 'factoryKit') for (const each of child.children!.slice()) move(each, FACTORY_KIT);
      else if (!child.kindOf(ReflectionKind.Namespace)) move(child, topicOf(sourceOf(child)));
    }
  }
  for (const entry of entries) project.removeReflection(entry);
}

/** TypeDoc takes a class that is exported only as a type, such as `Deployment`, for an interface, and lists it late. */
function restoreClasses(context: Context): void {
  for (const each of context.project.getReflectionsByKind(ReflectionKind.Interface))
    if (context.getSymbolFromReflection(each)!.flags & TypeScript.SymbolFlags.Class) each.kind = ReflectionKind.Class;
}

/** A class links to its base for the members that it inherits, and a value that has a type's name is told of there. */
function dropRepeats({ project }: Context): void {
  const isRepeat = ({ name, kind, parent, inheritedFrom }: DeclarationReflection): boolean =>
    parent!.kindOf(ReflectionKind.Class)
      ? kind !== ReflectionKind.Constructor && inheritedFrom?.reflection !== undefined
      : kind === ReflectionKind.Variable &&
        (parent as DeclarationReflection).children!.filter((each) => each.name === name).length > 1;
  const all = project.getReflectionsByKind(
    ReflectionKind.SomeMember | ReflectionKind.Variable,
  ) as DeclarationReflection[];
  for (const each of all.filter(isRepeat)) project.removeReflection(each);
}
