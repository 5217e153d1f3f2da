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

const IMPORTS = { service: 'ControllerService', processor: 'Processor' };

/** `flow` is the path from the test file's folder. Nothing declares the mark of a missing value, so the test cannot run with one. */
export function toTypeScript(plan: Plan, flow: string): string {
  const { input, expect } = plan;
  const noted = (line: string, note: string): string => `${line} // ${oneLine(note)}`;
  const item = ({ name, note }: Noted): string => noted(`${literal(name)},`, note);
  const entry = ({ name, note }: Noted<unknown> | Blank, value: string): string =>
    noted(`${key(name)}: ${value},`, note);
  const blank = (each: Blank): string =>
    entry(each, each.value !== undefined ? literal(each.value) : each.isSecret ? `Secret(${MISSING})` : MISSING);
  const options = [
    ...(plan.engine ? [`engine: '${plan.engine}',`] : []),
    ...section('enable: [', plan.enable.map(item), '],'),
    ...section('standardEngine: [', plan.standardEngine.map(item), '],'),
    ...section('without: [', plan.without.map(item), '],'),
    ...(plan.mock.length > 0 ? [`// ${MOCK_NOTE}`] : []),
    ...section(
      'mock: {',
      plan.mock.map((each) => entry(each, '() => {}')),
      '},',
    ),
    ...section(
      'replace: {',
      plan.replace.map((each) => {
        const { kind, type, properties } = each.value;
        const fields = Object.entries(properties).map(([name, value]) => `${key(name)}: ${literal(value)}`);
        return entry(
          each,
          `${IMPORTS[kind]}(${literal(type)}${fields.length > 0 ? `, { ${fields.join(', ')} }` : ''})`,
        );
      }),
      '},',
    ),
    ...section(
      'terminate: {',
      plan.terminate.map((each) => entry(each, `[${each.value.map(literal).join(', ')}]`)),
      '},',
    ),
    ...section(
      'schedules: {',
      plan.slowed.map((each) => entry(each, `{ period: '${ONCE}' }`)),
      '},',
    ),
    ...section(
      'settings: {',
      plan.onAllNodes.map((each) => entry(each, '{ primaryNodeOnly: false }')),
      '},',
    ),
    ...section(
      'properties: {',
      [...plan.properties].flatMap(([name, blanks]) => section(`${key(name)}: {`, blanks.map(blank), '},')),
      '},',
    ),
    ...section(
      'services: {',
      plan.services.map((each) => entry(each, `ControllerService(${MISSING})`)),
      '},',
    ),
  ];
  const load = `await loadFlow(join(__dirname, ${literal(flow)}))`;
  const orElse = (lines: string[], line: string): string[] => (lines.length > 0 ? lines : [line]);
  const relationship = expect.relationship === undefined ? '' : `, { relationship: ${literal(expect.relationship)} }`;
  const body = [
    ...orElse(
      section(`const exported = (${load}).withParameters({`, plan.parameters.map(blank), '});'),
      `const exported = ${load};`,
    ),
    '',
    'await using cluster = new DockerTestCluster();',
    ...(plan.systems.length > 0 ? [`// ${SYSTEMS_NOTE}`] : []),
    ...plan.systems.map((each) => `// await cluster.${each.kind}(${optionsText(each, literal)});`),
    ...plan.files.map(({ name, note }) =>
      noted(`await cluster.putFile(${literal(name)}, readFileSync(${MISSING}));`, note),
    ),
    ...(plan.disabled.length > 0 ? [`// ${describeDisabled(plan.disabled)}`] : []),
    ...orElse(
      section('const flow = await cluster.deployFlow(exported, {', options, '});'),
      'const flow = await cluster.deployFlow(exported);',
    ),
    ...(input ? [noted(inputCall(input), INPUT_NOTE)] : []),
    '',
    `const flowFiles = await flow.receive(${literal(expect.name)}${relationship});`,
    noted('expect(flowFiles).toHaveLength(1);', EXPECT_NOTE),
  ];
  const imports = new Set([
    'DockerTestCluster',
    'loadFlow',
    ...plan.replace.map(({ value }) => IMPORTS[value.kind]),
    ...plan.services.map(() => IMPORTS.service),
    ...[plan.parameters, ...plan.properties.values()].flat().flatMap(({ isSecret }) => (isSecret ? 'Secret' : [])),
  ]);
  const lines = [
    ...(plan.files.length > 0 ? ["import { readFileSync } from 'node:fs';"] : []),
    "import { join } from 'node:path';",
    `import { ${[...imports].sort((a, b) => a.localeCompare(b, 'en')).join(', ')} } from 'nifi-testkit';`,
    '',
    ...section("test('a FlowFile goes through', async () => {", body, '});'),
  ];
  return `${lines.map((line) => line.trimEnd()).join('\n')}\n`;
}

function inputCall(input: NonNullable<Plan['input']>): string {
  if ('port' in input)
    return `await cluster.fetch(\`http://\${flow.name}:${input.port}/\`, { method: 'POST', body: ${MISSING} });`;
  return 'put' in input
    ? `await cluster.putFile(${literal(input.put)}, ${MISSING});`
    : `await flow.send(${literal(input.send)}, { content: ${MISSING} });`;
}

function literal(text: string): string {
  const quoted = quote(text);
  return /['\\]/.test(quoted) ? quoted : `'${text}'`;
}

function key(name: string): string {
  return name === '__proto__' ? `['${name}']` : /^[a-z]\w*$/i.test(name) ? name : literal(name);
}
