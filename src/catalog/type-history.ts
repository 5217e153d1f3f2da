import { advice, adviceFirst } from '../common/advice';
import { simpleName, type Extension } from '../flow/graph';
import { compareVersions } from './releases';

/** When a processor or service was part of Apache NiFi. */
export interface TypeHistory {
  readonly since: string;
  /** The first release without it. */
  readonly removedIn?: string;
  /** The full name that it has from that release on. */
  readonly renamedTo?: string;
  /** What NiFi offers in its place. These may have been removed in their turn. */
  readonly successors?: readonly string[];
}

/** Why a release of NiFi, or an image of it, has no such type. */
export type TypeFate =
  | { readonly kind: 'renamed'; readonly release: string; readonly to: string }
  | { readonly kind: 'removed'; readonly release: string; readonly successors: readonly string[] }
  | { readonly kind: 'later'; readonly release: string }
  /** The release has the type. */
  | { readonly kind: 'present' }
  | { readonly kind: 'foreign' };

/** A version that is later than any release. */
const NEVER = '9999';

function table(): Readonly<Record<string, TypeHistory>> {
  return (require('./generated/type-history') as { types: Record<string, TypeHistory> }).types;
}

/** `type` may be a simple name, which then stands for the type that had it last. */
export function fateOf(type: string, version: string): TypeFate {
  const types = table();
  const [history] = Object.entries(types)
    .filter(([name]) => name === type || simpleName(name) === type)
    .map(([, each]) => each)
    .sort((a, b) => compareVersions(b.removedIn ?? NEVER, a.removedIn ?? NEVER));
  if (!history) return { kind: 'foreign' };
  const isGone = ({ removedIn }: TypeHistory): boolean =>
    removedIn !== undefined && compareVersions(removedIn, version) <= 0;
  if (compareVersions(version, history.since) < 0) return { kind: 'later', release: history.since };
  if (!isGone(history)) return { kind: 'present' };

  const heirsOf = ({ renamedTo, successors = [] }: TypeHistory): string[] =>
    renamedTo ? [renamedTo] : [...successors];
  const heirs = new Set(heirsOf(history));
  for (const heir of heirs) if (isGone(types[heir]!)) for (const next of heirsOf(types[heir]!)) heirs.add(next);
  const successors = [...heirs].filter((heir) => !isGone(types[heir]!));
  const { removedIn: release = '', renamedTo } = history;
  return renamedTo !== undefined && successors.includes(renamedTo)
    ? { kind: 'renamed', release, to: renamedTo }
    : { kind: 'removed', release, successors };
}

/** What NiFi did to a type, as a sentence. Empty if the release has the type, or never had it. */
export function describeFate(fate: TypeFate, type: string): string {
  if (fate.kind === 'later') return `It came with NiFi ${fate.release}.`;
  if (fate.kind === 'renamed')
    return `NiFi ${fate.release} renamed it to ${simpleName(fate.to) === simpleName(type) ? fate.to : simpleName(fate.to)}.`;
  if (fate.kind !== 'removed') return '';
  const names = fate.successors.map(simpleName).join(' or ');
  return `NiFi ${fate.release} removed it${names ? `, and its successor is ${names}` : ', and names no successor'}.`;
}

/** Why a NiFi of this version has no such type, and what to do. Empty for a type that was never Apache's. */
export function explainMissingType({ type, bundle }: Extension, version: string, hasImage: boolean): string {
  const fate = fateOf(type, version);
  if (fate.kind === 'foreign') return '';
  if (fate.kind === 'later') return `${describeFate(fate, type)} ${adviceFirst(hasImage ? 'chooseNifi' : 'useNifi')}.`;
  if (fate.kind !== 'present') return `${describeFate(fate, type)} Change the flow, or ${advice('leaveOut')}.`;
  if (!hasImage) return `NiFi ${version} has it. ${adviceFirst('useNifi')}.`;
  // NiFi 2 moved types between its NARs.
  const nar = bundle && compareVersions(bundle.version, '2') >= 0 ? ` (${bundle.artifact})` : '';
  return `NiFi ${version} has it, but this image lacks its NAR${nar}. ${adviceFirst('addNar')}, or ${advice('leaveOut')}.`;
}
