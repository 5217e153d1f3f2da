/** The ways in which people use the kit. */
export type UserInterface = 'library' | 'command line' | 'yaml';

/** Each argument is a name, already in double quotes. */
type Spelling = (...names: string[]) => string;

/** What a message can tell a user to do, in the words of each interface. Each is a phrase that begins with a verb. */
export const ACTIONS = {
  giveParameter: {
    library: (name) => `give it with .withParameters({ ${name}: ... })`,
    'command line': (name) => `give it with --param ${name}=VALUE`,
    yaml: (name) => `give it with parameters: { ${name}: ... }`,
  },
  giveSecret: {
    library: (name) => `give it with .withParameters({ ${name}: Secret(...) })`,
    'command line': (name) => `give it with --secret ${name}=VARIABLE, which reads that environment variable`,
    yaml: (name) => `give it with parameters: { ${name}: { env: VARIABLE } }`,
  },
  giveProperty: {
    library: () => 'give it with "properties"',
    'command line': () => 'make it a parameter in NiFi and give that with --secret, or use --without',
    yaml: () => 'give it under "properties"',
  },
  giveService: {
    library: () => 'give it with "services"',
    'command line': () => 'download the flow with its external services, or use --without',
    yaml: () => 'give it under "services"',
  },
  leaveOut: {
    library: () => 'leave it out with "without"',
    'command line': () => 'leave it out with --without',
    yaml: () => 'leave it out with "without"',
  },
  terminate: {
    library: (name, relationship) =>
      `deploy with { terminate: { ${name}: ${relationship} } }, or call .terminate(${relationship}) on that processor`,
    'command line': (name, relationship) => `add --terminate ${name.slice(0, -1)}:${relationship.slice(1)}`,
    yaml: (name, relationship) => `add terminate: { ${name}: ${relationship} }`,
  },
  allowExpiry: {
    library: () => 'call .terminate() with the relationship that feeds the queue, or name it in the option "terminate"',
    'command line': () => 'name the relationship that feeds the queue with --terminate',
    yaml: () => 'name the relationship that feeds the queue under "terminate"',
  },
  allowErrorsOf: {
    library: (name) => `deploy with { allowErrors: [${name}] }`,
    'command line': (name) => `add --allow-errors ${name}`,
    yaml: (name) => `add allowErrors: [${name}]`,
  },
  allowErrorText: {
    library: (text) => `deploy with { allowErrors: [{ message: ${text} }] }`,
    'command line': (text) => `add --allow-error-text ${text}`,
    yaml: (text) => `add allowErrors: [{ message: ${text} }]`,
  },
  letWait: {
    library: (name) => `check with { waiting: [${name}] }`,
    'command line': (name) => `add --waiting ${name}`,
    yaml: (name) => `add waiting: [${name}] to the step`,
  },
  startSystem: {
    library: (kind, host) => `start the system ${kind} before deployFlow, with the option { aliases: [${host}] }`,
    'command line': (kind, host) => `use a YAML test that has ${kind}: { aliases: [${host}] }`,
    yaml: (kind, host) => `add ${kind}: { aliases: [${host}] }`,
  },
  pointAtSystem: {
    library: (kind, name) => `start the system ${kind} before deployFlow, with the option { components: [${name}] }`,
    'command line': (kind, name) => `use a YAML test that has ${kind}: { components: [${name}] }`,
    yaml: (kind, name) => `add ${kind}: { components: [${name}] }`,
  },
  addSystem: {
    library: (kind) => `start a second system ${kind}, and name this component in its option "components"`,
    'command line': (kind) => `use a YAML test that has a second item under ${kind}, with "components"`,
    yaml: (kind) => `add a second item under ${kind}, and name this component in its "components"`,
  },
  skipMore: {
    library: () => 'raise maxSkip',
    'command line': () => 'raise --max-skip',
    yaml: () => 'raise maxSkip',
  },
  runSource: {
    library: (name) => `call runOnce(${name}) on the deployment, or advance the cluster's clock`,
    'command line': () => 'set --now to just before its time',
    yaml: (name) => `add the step runOnce: ${name}, or an advance step that passes its time`,
  },
  terminateIt: {
    library: () => 'name it in "terminate"',
    'command line': () => 'give run the option --terminate',
    yaml: () => 'name it in "terminate"',
  },
  updateGolden: {
    library: () => 'run with -u, or with NIFI_TESTKIT_UPDATE=1',
    'command line': () => 'run with --update',
    yaml: () => 'run with --update',
  },
  useNifi: {
    library: () => "run this flow with engine: 'nifi'",
    'command line': () => 'run this flow with --engine nifi',
    yaml: () => 'run this flow with engine: nifi',
  },
  useMinifi: {
    library: () => "run it with engine: 'minifi-cpp'",
    'command line': () => 'run it with --engine minifi-cpp',
    yaml: () => 'run it with engine: minifi-cpp',
  },
  useContainer: {
    library: () => 'use DockerTestCluster in place of LocalTestCluster',
    'command line': () => 'use --engine nifi',
    yaml: () => 'use engine: nifi',
  },
  avoidDocker: {
    library: () => 'use LocalTestCluster, which needs no Docker',
    'command line': () => 'use --engine embedded, which needs no Docker',
    yaml: () => 'use engine: embedded, which needs no Docker',
  },
  addPython: {
    library: () => 'load its code with the option "python"',
    'command line': () => 'load its code with --python',
    yaml: () => 'load its code with the key "python"',
  },
  addPythonFolder: {
    library: (name) => `add ${name} to the option "python"`,
    'command line': (name) => `add --python ${name}`,
    yaml: (name) => `add ${name} under "python"`,
  },
  receiveFrom: {
    library: (name) => `take its input with receive(${name})`,
    'command line': (name) => `take its input with --from ${name}`,
    yaml: (name) => `take its input with the step expect: ${name}`,
  },
  runOnStandardEngine: {
    library: (name) => `deploy with { standardEngine: [${name}] }`,
    'command line': (name) => `add --standard-engine ${name}`,
    yaml: (name) => `add standardEngine: [${name}]`,
  },
  addNar: {
    library: () => 'load it with "nars", use a fuller `image`',
    'command line': () => 'load it with --nar, use a fuller --image',
    yaml: () => 'load it with "nars", use a fuller `image`',
  },
  chooseNifi: {
    library: () => 'give deployFlow a `version` or an `image`',
    'command line': () => 'use --nifi-version or --image',
    yaml: () => 'give the file a `version` or an `image`',
  },
  addParentNar: {
    library: () => 'add that to `nars`',
    'command line': () => 'add that with another --nar',
    yaml: () => 'add that under "nars"',
  },
  useTls: {
    library: () => 'deploy it with { tls: true }',
    'command line': () => 'run it from a YAML test that has tls: true',
    yaml: () => 'add tls: true',
  },
  useRealTime: {
    library: () => "deploy with { timings: 'as-written' }",
    'command line': () => 'use a YAML test that has timings: as-written',
    yaml: () => 'add timings: as-written',
  },
  leaveClock: {
    library: () => 'leave out the cluster\'s options "now" and "timeZone"',
    'command line': () => 'leave out --now and --time-zone',
    yaml: () => 'leave out "now" and "timeZone"',
  },
  correctWaiting: {
    library: () => 'correct the option "waiting"',
    'command line': () => 'correct --waiting',
    yaml: () => 'correct "waiting"',
  },
} satisfies Record<string, Record<UserInterface, Spelling>>;

export type Action = keyof typeof ACTIONS;

const QUOTED = String.raw`("(?:[^"\\]|\\.)*")`;

/** An action in the library's words, to go inside a sentence. */
export function advice(action: Action, ...names: readonly string[]): string {
  return (ACTIONS[action].library as Spelling)(...names.map((name) => JSON.stringify(name)));
}

/** As `advice`, to begin a sentence. */
export function adviceFirst(action: Action, ...names: readonly string[]): string {
  return capitalized(advice(action, ...names));
}

/**
 * Spells each action in a finished message for another interface. Messages are made in three processes, which do not
 * know who reads them, so they carry the library's words up to here.
 */
export function inWordsOf(reader: UserInterface, message: string): string {
  return Object.values<Record<UserInterface, Spelling>>(ACTIONS).reduce((text, spellings) => {
    const count = spellings.library.length;
    const template = spellings.library(...Array<string>(count).fill('\0')).replace(/[$()*+.?[\\\]^{|}]/g, '\\$&');
    return text.replace(new RegExp(template.replaceAll('\0', QUOTED), 'gi'), (found, ...names: string[]) => {
      const spelled = spellings[reader](...names.slice(0, count));
      return /^[A-Z]/.test(found) ? capitalized(spelled) : spelled;
    });
  }, message);
}

function capitalized(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}
