import { nearest, quoted } from '../../common/suggest';
import type { FlowProblem } from '../../flow/problems';
import type { FlowDocument } from './document';
import type { Field } from './field';
import type { Scope } from './scope';

/** The sections of a `config.yml` for either kind of MiNiFi. A process group has some of them. */
const SECTIONS = [
  'MiNiFi Config Version',
  'Flow Controller',
  'Core Properties',
  'FlowFile Repository',
  'Content Repository',
  'Provenance Repository',
  'Component Status Repository',
  'Security Properties',
  'NiFi Properties Overrides',
  'Provenance Reporting',
  'Parameter Contexts',
  'Parameter Context Name',
  'Parameter Providers',
  'Processors',
  'Controller Services',
  'Process Groups',
  'Input Ports',
  'Output Ports',
  'Funnels',
  'Connections',
  'Remote Process Groups',
  'Remote Processing Groups',
];

/** Agents ignore a key that they do not know, and with it a part of the flow. A key like no section may hold anchors. */
export function checkSectionNames(scopes: readonly Scope[]): void {
  for (const [key, field] of scopes.flatMap(({ contents }) => contents.entries())) {
    const meant = SECTIONS.includes(key) ? undefined : nearest(key, SECTIONS);
    if (meant) field.fail(`MiNiFi would ignore this key. Did you mean "${meant}"?`);
  }
}

const UUID = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i;

/**
 * What MiNiFi C++ would exit on in this file, or pass over without a word. Our own reading is more lenient, and the agent
 * gets a file that we write, so nothing later would show these problems.
 */
export function agentProblems({ top, header }: FlowDocument, scopes: readonly Scope[]): FlowProblem[] {
  const rules = new AgentRules();
  for (const context of rules.list(top, 'parameterContexts')) {
    rules.member(context, 'identifier');
    for (const parameter of rules.list(context, 'parameters')) rules.need(parameter, 'value', 'sensitive');
  }
  if (!header.isPresent) rules.need(top, 'Flow Controller');
  for (const { header: group, contents } of scopes) {
    if (group.isPresent) rules.member(group, 'name');
    checkContents(rules, contents);
  }
  return rules.problems;
}

function checkContents(rules: AgentRules, contents: Field): void {
  rules.need(contents, 'processors');
  rules.list(contents, 'processGroups');
  for (const node of rules.list(contents, 'controllerServices')) rules.member(node, 'identifier', 'name');
  for (const node of rules.list(contents, 'funnels', 'inputPorts', 'outputPorts')) rules.member(node);
  for (const node of rules.list(contents, 'processors')) {
    rules.member(node, 'name');
    rules.oneOf(node.get('schedulingStrategy'), 'TIMER_DRIVEN', 'EVENT_DRIVEN', 'CRON_DRIVEN');
    rules.list(node, 'autoTerminatedRelationships');
    rules.wholeAmounts(node, 'schedulingPeriod', 'penaltyDuration', 'yieldDuration');
  }
  for (const node of rules.list(contents, 'connections')) {
    rules.member(node);
    rules.list(node, 'source relationship names');
    rules.wholeAmounts(node, 'flowFileExpiration', 'backPressureDataSizeThreshold');
    rules.strings(node, 'drop empty', 'swap threshold');
  }
  for (const node of rules.list(contents, 'remoteProcessGroups')) {
    rules.member(node, 'name', 'remoteInputPorts');
    rules.oneOf(node.get('transportProtocol'), 'RAW', 'HTTP');
    rules.wholeAmounts(node, 'communicationsTimeout', 'yieldDuration');
    for (const port of rules.list(node, 'remoteInputPorts', 'remoteOutputPorts'))
      rules.member(port, 'identifier', 'name');
  }
}

/** Each method checks fields of one node, and notes what is wrong with them. */
class AgentRules {
  readonly problems: FlowProblem[] = [];
  readonly #ids = new Set<string>();

  need(node: Field, ...keys: readonly string[]): void {
    this.#refuse(node, keys, (field) => !field.isPresent, 'MiNiFi C++ exits without this');
  }

  /** Anything that may have an id. */
  member(node: Field, ...required: readonly string[]): void {
    this.need(node, ...required);
    const id = node.get('identifier').text();
    if (id === undefined) return;
    const flaw = !UUID.test(id) ? 'is no UUID' : this.#ids.has(id) ? 'is in the file twice' : undefined;
    if (flaw) this.#note(node.get('identifier'), `MiNiFi C++ exits on the id ${quoted([id])}, which ${flaw}`);
    this.#ids.add(id);
  }

  /** Returns the items of these lists. */
  list(node: Field, ...keys: readonly string[]): Field[] {
    const isSingle = (field: Field): boolean => field.list().length > 0 && !Array.isArray(field.value);
    this.#refuse(node, keys, isSingle, 'MiNiFi C++ reads this only if it is a list');
    return keys.flatMap((key) => node.get(key).list());
  }

  oneOf(field: Field, ...words: readonly string[]): void {
    const word = field.text();
    if (word && !words.includes(word)) this.#note(field, `MiNiFi C++ exits unless this is one of ${quoted(words)}`);
  }

  wholeAmounts(node: Field, ...keys: readonly string[]): void {
    const hasFraction = (field: Field): boolean => /^\d*\.\d/.test(field.word() ?? '');
    this.#refuse(node, keys, hasFraction, 'MiNiFi C++ ignores an amount with a fraction. Use a smaller unit');
  }

  /** Only JSON has other scalars. */
  strings(node: Field, ...keys: readonly string[]): void {
    const isOther = (field: Field): boolean => field.isPresent && typeof field.value !== 'string';
    this.#refuse(node, keys, isOther, 'MiNiFi C++ exits unless this is in quotes');
  }

  #refuse(node: Field, keys: readonly string[], isWrong: (field: Field) => boolean, explanation: string): void {
    for (const field of keys.map((key) => node.get(key)).filter(isWrong)) this.#note(field, explanation);
  }

  #note(field: Field, explanation: string): void {
    this.problems.push({ component: field.path, explanation });
  }
}
