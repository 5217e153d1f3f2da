import type { Command, Option } from 'commander';
import { EXIT_CODES, program } from '../../src/cli/program';
import { table } from './markdown';

export function cliPage(): string {
  const cli = program();
  const overview = cli.commands.map((each) => [`[${each.name()}](#${each.name()})`, sentence(each.description())]);
  return [
    '# Command line reference',
    `\`npx nifi-testkit COMMAND --help\` prints the same. ${EXIT_CODES}`,
    table(['Command', 'What it does'], overview),
    ...cli.commands.flatMap(sectionOf),
  ].join('\n\n');
}

function sectionOf(command: Command): string[] {
  const help = command.createHelp();
  const row = (option: Option): string[] => [
    `\`${option.flags}\``,
    sentence(help.optionDescription(option)) + (option.mandatory ? ' Required.' : ''),
  ];
  return [
    `## ${command.name()}`,
    `\`\`\`sh\nnpx ${help.commandUsage(command)}\n\`\`\``,
    sentence(command.description()),
    ...(command.options.length > 0 ? [table(['Option', 'Meaning'], command.options.map(row))] : []),
  ];
}

/** Help in a terminal has no capital and no full stop, and Markdown would read its stars as emphasis. */
function sentence(help: string): string {
  return `${help.charAt(0).toUpperCase()}${help.slice(1).replaceAll('*', '\\*')}.`;
}
