import type { GraphBuilder } from './graph-builder';
import { simpleName } from './graph';
import { factsOf, type Fact, type Part, type Settings } from './parts';
import { invalidFlow } from './problems';

export interface DescribedPart {
  readonly part: Part;
  readonly groupId: string;
  readonly settings: Settings & { readonly name: string };
}

/** Gathers what a flow says about each of its parts, wherever it says it. */
export function describeParts(facts: readonly Fact[], builder: GraphBuilder): DescribedPart[] {
  const parts = facts.filter((fact) => fact.kind === 'part').map((fact) => fact.part);
  const settings = mergeSettings(facts);
  const groupIds = placeInGroups(facts, builder);

  const totals = new Map<string, number>();
  const numbers = new Map<Part, number>();
  for (const part of parts.filter((part) => settings.get(part)?.name === undefined && !('name' in part))) {
    numbers.set(part, (totals.get(defaultName(part)) ?? 0) + 1);
    totals.set(defaultName(part), numbers.get(part)!);
  }
  return parts.map((part) => {
    const isAmbiguous = numbers.has(part) && totals.get(defaultName(part))! > 1;
    const name = isAmbiguous ? `${defaultName(part)} ${numbers.get(part)}` : defaultName(part);
    return { part, groupId: groupIds.get(part) ?? builder.rootId, settings: { name, ...settings.get(part) } };
  });
}

function defaultName(part: Part): string {
  if (part.kind === 'processor') return simpleName(part.type);
  return part.kind === 'funnel' ? 'Funnel' : part.name;
}

function mergeSettings(facts: readonly Fact[]): Map<Part, Settings> {
  const changes = facts.filter((fact) => fact.kind === 'settings');
  const replaced = new Set(changes.map((change) => change.replaces));
  const merged = new Map<Part, Settings>();
  for (const { part, settings } of changes.filter((change) => !replaced.has(change.settings))) {
    const earlier = merged.get(part) ?? {};
    for (const [subject, value] of Object.entries(settings)) {
      const refuse = (explanation: string): Error =>
        invalidFlow([{ component: defaultName(part), subject, explanation }]);
      if (part.kind !== 'processor' && subject !== 'name') throw refuse('is a setting that only a processor has');
      const [first, second] = [earlier[subject as keyof Settings], value].map((each) => JSON.stringify(each));
      if (first !== undefined && first !== second && subject !== 'excused') {
        throw refuse(
          `is both ${first} and ${second}. One object used twice is one component: call its factory again for a second`,
        );
      }
    }
    const excused = [...new Set([...(earlier.excused ?? []), ...(settings.excused ?? [])])];
    merged.set(part, { ...earlier, ...settings, ...(excused.length > 0 && { excused }) });
  }
  return merged;
}

/** A group's fact comes after those of the groups inside it, so going backwards meets parents first. */
function placeInGroups(facts: readonly Fact[], builder: GraphBuilder): Map<Part, string> {
  const groupIds = new Map<Part, string>();
  const parentIds = new Map<Fact, string>();
  for (const group of facts.filter((fact) => fact.kind === 'group').reverse()) {
    const parentId = parentIds.get(group) ?? builder.rootId;
    const id = builder.addGroup(group.name, parentId, group.settings);
    for (const fact of factsOf(group.inner)) {
      if (fact.kind === 'group') parentIds.set(fact, id);
      if (fact.kind !== 'part') continue;
      if ((groupIds.get(fact.part) ?? builder.rootId) !== parentId) {
        const explanation = `is in the process group "${group.name}" and in another. Call its factory once for each`;
        throw invalidFlow([{ component: defaultName(fact.part), explanation }]);
      }
      groupIds.set(fact.part, id);
    }
  }
  return groupIds;
}
