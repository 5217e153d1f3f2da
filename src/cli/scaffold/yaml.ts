import { groupBy } from '../../common/collections';
import { MISSING } from '../../flowtest/source';
import { optionsText } from '../inspect/systems';
import type { Blank } from './blanks';
import type { Noted, Plan } from './plan';
import {
  describeDisabled,
  EXPECT_NOTE,
  INPUT_NOTE,
  MOCK_NOTE,
  ONCE,
  oneLine,
  quote,
  section,
  SYSTEMS_NOTE,
} from './text';

/** `flow` is the path from the test file's folder. */
export function toYaml(plan: Plan, flow: string): string {
  const { input, expect } = plan;
  const noted = (line: string, note: string): string => `${line} # ${oneLine(note)}`;
  const item = ({ name, note }: Noted): string => noted(`- ${scalar(name)}`, note);
  const entry = ({ name, note }: Noted<unknown> | Blank, value = ''): string =>
    noted(`${scalar(name)}:${value && ` ${value}`}`, note);
  const blank = (each: Blank): string =>
    entry(
      { ...each, note: each.isSecret ? `${each.note} Give a secret as { env: VARIABLE }.` : each.note },
      each.value === undefined ? MISSING : scalar(each.value),
    );
  const steps = [
    ...(input ? inputStep(input, noted(`content: ${MISSING}`, INPUT_NOTE)) : []),
    ...section(`- expect: ${scalar(expect.name)}`, [
      ...(expect.relationship === undefined ? [] : [`relationship: ${scalar(expect.relationship)}`]),
      noted('count: 1', EXPECT_NOTE),
    ]),
  ];
  const systems = [...groupBy(plan.systems, ({ kind }) => kind)].flatMap(([kind, all]) => [
    `# ${kind}:`,
    ...all.map((each) => `#   - ${optionsText(each, quote)}`),
  ]);
  const blocks = [
    [`flow: ${scalar(flow)}`, ...(plan.engine ? [`engine: ${plan.engine}`] : [])],
    plan.disabled.length > 0 ? [`# ${describeDisabled(plan.disabled)}`] : [],
    section('enable:', plan.enable.map(item)),
    section('standardEngine:', plan.standardEngine.map(item)),
    section('without:', plan.without.map(item)),
    section(
      `# ${MOCK_NOTE}\nmock:`,
      plan.mock.map((each) => entry(each, '{}')),
    ),
    plan.systems.length > 0 ? [`# ${SYSTEMS_NOTE}`, ...systems] : [],
    section(
      'replace:',
      plan.replace.flatMap((each) =>
        section(entry(each), [
          `${each.value.kind}: ${scalar(each.value.type)}`,
          ...section(
            'properties:',
            Object.entries(each.value.properties).map(([name, value]) => `${scalar(name)}: ${scalar(value)}`),
          ),
        ]),
      ),
    ),
    section(
      'terminate:',
      plan.terminate.map((each) => entry(each, `[${each.value.map(scalar).join(', ')}]`)),
    ),
    section(
      'schedules:',
      plan.slowed.map((each) => entry(each, `{ period: ${ONCE} }`)),
    ),
    section(
      'settings:',
      plan.onAllNodes.map((each) => entry(each, '{ primaryNodeOnly: false }')),
    ),
    section('parameters:', plan.parameters.map(blank)),
    section(
      'properties:',
      [...plan.properties].flatMap(([name, blanks]) => section(`${scalar(name)}:`, blanks.map(blank))),
    ),
    section(
      'services:',
      plan.services.map((each) => entry(each, `{ type: ${MISSING} }`)),
    ),
    section('files:', plan.files.map(blank)),
    section('tests:', section('- name: a FlowFile goes through', section('steps:', steps))),
  ];
  return `${blocks
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.join('\n'))
    .join('\n\n')}\n`;
}

function inputStep(input: NonNullable<Plan['input']>, content: string): string[] {
  if ('port' in input) return section('- request: /', [`port: ${input.port}`, content]);
  return section('put' in input ? `- put: ${scalar(input.put)}` : `- send: ${scalar(input.send)}`, [content]);
}

function scalar(text: string): string {
  return /^[a-z/][\w ./()-]*(?<! )$/i.test(text) && !/^(null|true|false)$/i.test(text) ? text : quote(text);
}
