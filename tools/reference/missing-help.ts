import { ReflectionKind, type DeclarationReflection, type ProjectReflection, type Reflection } from 'typedoc';
import { sourceOf } from './read-api';

const NEEDS_HELP =
  ReflectionKind.ClassOrInterface |
  ReflectionKind.FunctionOrMethod |
  ReflectionKind.VariableOrProperty |
  ReflectionKind.TypeAlias |
  ReflectionKind.Accessor |
  ReflectionKind.Namespace;

/** Each public name for which an editor would show no text, after the file that declares it. */
export function missingHelp(project: ProjectReflection): string[] {
  const lacking = (project.getReflectionsByKind(NEEDS_HELP) as DeclarationReflection[]).filter(
    (each) => !isDetail(each) && !hasHelp(each),
  );
  const lines = lacking.map((each) => `src/${sourceOf(each)}: ${each.inheritedFrom?.name ?? nameOf(each)}`);
  return [...new Set(lines)].sort();
}

function hasHelp(declaration: DeclarationReflection): boolean {
  const hasText = ({ comment }: Reflection): boolean => comment?.summary.some(({ text }) => text.trim()) === true;
  const signatures = declaration.signatures ?? (declaration.getSignature && [declaration.getSignature]);
  return hasText(declaration) || signatures?.every(hasText) === true;
}

/** A field of an object type that has no name is explained by its owner's help, unless the field is an option. */
function isDetail({ parent }: Reflection): boolean {
  if (!parent?.kindOf(ReflectionKind.TypeLiteral)) return false;
  return !parent.parent?.kindOf([ReflectionKind.Parameter, ReflectionKind.Variable]);
}

function nameOf(reflection: Reflection): string {
  return reflection.getFriendlyFullName().replace(/^[\w-]+\.|\.__type/g, '');
}
