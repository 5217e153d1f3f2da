import { join } from 'node:path';
import { Command, InvalidArgumentError, Option } from 'commander';
import { MAX_MS } from '../common/deadline';
import { ENGINE_NAMES } from '../engines/engine';
import { codegen } from './codegen';
import { convert, FORMATS, graph } from './convert';
import { init } from './init';
import { inspect } from './inspect/inspect';
import { LANGUAGES, scaffold } from './scaffold/scaffold';
import { doctor, images, prune } from './docker-commands';
import type { OpenOptions } from './open';
import { exampleNames, ownPackage } from './own-package';
import { run } from './run';
import { validate } from './validate';
import type { CompareArguments } from './compare';
import type { TestOptions } from './test';

/** The options that `open` shares with the commands that run a flow. */
const NIFI_VERSION = [
  '--nifi-version <version>',
  "the version of NiFi; default: the project's, else the one that exported the flow",
] as const;
const SECRET = [
  '--secret <name=VARIABLE>',
  'a sensitive parameter, read from an environment variable; repeatable',
] as const;
const NAR = ['--nar <file>', 'load a NAR into NiFi; repeatable'] as const;

export const EXIT_CODES = 'Exit codes: 0 success, 1 the flow or the check failed, 2 the command could not do its work.';

const many = (value: string, earlier: readonly string[] = []): string[] => [...earlier, value];

const two = (value: string): string[] => value.split(',').map((each) => each.trim());

function seconds(value: string): number {
  const most = Math.floor(MAX_MS / 1000);
  if (Number(value) > 0 && Number(value) <= most) return Number(value);
  throw new InvalidArgumentError(`It must be a number above 0, and at most ${most}.`);
}

function wholeNumber(least: number, most: number): (value: string) => number {
  return (value) => {
    if (/^\d+$/.test(value) && Number(value) >= least && Number(value) <= most) return Number(value);
    throw new InvalidArgumentError(`It must be a whole number from ${least} to ${most}.`);
  };
}

/** Every command and option. `--help` and the command line's reference are made from these texts. */
export function program(): Command {
  const cli = new Command('nifi-testkit')
    .description('Tests Apache NiFi and MiNiFi flows on real engines.')
    .version(ownPackage().version)
    .exitOverride()
    .showHelpAfterError('See --help.')
    .addHelpText('afterAll', `\n${EXIT_CODES}\nManual: ${join(ownPackage().folder, 'README.md')}`);
  const flowCommand = (usage: string): Command =>
    cli
      .command(usage)
      .addOption(
        new Option(
          '--engine <engine>',
          'what runs the flow; default: NIFI_TESTKIT_ENGINE, else nifi; embedded needs no Docker',
        ).choices(ENGINE_NAMES),
      )
      .option('--image <image>', "the engine's image")
      .option(...NIFI_VERSION)
      .option('--param <name=value>', 'a parameter; repeatable', many)
      .option(...SECRET, many)
      .option('--enable <component>', 'enable a disabled component, or those of a group; repeatable', many)
      .option('--without <component>', 'leave a component out, or a type, as in type:/Kafka/; repeatable', many)
      .option('--standard-engine <group>', 'run a stateless group on the standard engine; repeatable', many)
      .option('--group <group>', 'use this process group alone')
      .option(...NAR, many)
      .option('--python <path>', 'load Python processors, or their wheels, from a file or folder; repeatable', many)
      .option('--resources <dir>', 'a folder whose files the flow finds under /tmp/resources');

  cli
    .command('test [paths...]')
    .description('run the *.flowtest.yaml files below these folders (default: this one)')
    .option('-t, --name <text>', 'only the tests whose name has this text')
    .option('-u, --update', 'rewrite golden folders')
    .option('--watch', 'run a test file again when it, its flow or its samples change')
    .option('--workers <count>', 'test files at a time; default: half the cores, at most 4', wholeNumber(1, 64))
    .option('--junit <file>', 'also write the results as JUnit XML')
    .option('--report <dir>', 'where the HTML report goes; default: nifi-testkit-report')
    .option('--min-processors <percent>', 'fail if fewer processors of a flow are covered', wholeNumber(0, 100))
    .option('--min-relationships <percent>', 'fail if fewer relationships of a flow are covered', wholeNumber(0, 100))
    .addOption(
      new Option('--engine <engine>', 'the engine, in place of the one that each file names').choices(ENGINE_NAMES),
    )
    .option('--image <image>', 'the image, in place of the one that each file names')
    .option('--nifi-version <version>', 'the version of NiFi, in place of the one that each file names')
    .action((paths: string[], options: TestOptions) =>
      (require('./test') as typeof import('./test')).test(paths, options),
    );
  flowCommand('run <flow>')
    .description('run an exported flow on copies of real files')
    .requiredOption('--input <dir>', 'the files to feed in; they are left untouched')
    .requiredOption('--output <dir>', 'where the results go; it must be new or empty')
    .option('--expect <dir>', 'fail unless the results are exactly these files')
    .option('--into <component>', "send the input here, in place of the flow's file source or input port")
    .option('--from <component[:relationship]>', 'also take results from here; repeatable', many)
    .option('--terminate <component:relationship>', 'FlowFiles may end here; repeatable', many)
    .option('--waiting <component>', 'FlowFiles may stay before this component; repeatable', many)
    .option('--now <time>', "where the flow's clock starts, such as 2026-03-28T23:00:00Z")
    .option('--time-zone <zone>', 'the zone of crons and dates, such as Europe/Berlin; default: UTC')
    .option('--max-skip <duration>', 'the most time to skip for data that waits; default: "1 hour"')
    .option('--allow-errors <component>', 'this component may log errors; repeatable', many)
    .option('--allow-error-text <text>', 'errors with this text may be logged; repeatable', many)
    .option('--timeout <seconds>', 'how long the flow may take', seconds, 60)
    .action(run);
  flowCommand('compare [paths...]')
    .description('show what a change does: run flow tests, or flows on --input, on two sides')
    .option('--input <dir>', 'sample files; the paths are then two flows, or one')
    .option('--base <revision>', 'the first side has each flow as this git revision has it')
    .option('--versions <a,b>', 'two versions of NiFi, one for each side', two)
    .option('--images <a,b>', 'two images, one for each side', two)
    .option('--engines <a,b>', 'two engines, such as nifi,minifi-cpp', two)
    .option(
      '--ignore <name>',
      'leave out of the comparison an attribute, a header, a record field, "content" or /a pattern/; repeatable',
      many,
    )
    .addOption(
      new Option('--format <format>', 'the format of the result').choices(['text', 'markdown', 'json']).default('text'),
    )
    .option('--report <dir>', 'also write an HTML report there')
    .option('-t, --name <text>', 'only the tests whose name has this text')
    .option('--workers <count>', 'tests at a time; default: half the cores, at most 4', wholeNumber(1, 64))
    .option('--into <component>', "send the input here, in place of the flow's file source or input port")
    .option('--from <component[:relationship]>', 'also compare the FlowFiles here; repeatable', many)
    .option('--waiting <component>', 'FlowFiles may stay before this component; repeatable', many)
    .option('--max-skip <duration>', 'the most time to skip for data that waits; default: "1 hour"')
    .option('--now <time>', 'where both clocks start')
    .option('--time-zone <zone>', 'the zone of crons and dates, such as Europe/Berlin; default: UTC')
    .option('--timeout <seconds>', 'how long a flow may take to come to rest', seconds, 60)
    .action((paths: string[], options: CompareArguments) =>
      (require('./compare') as typeof import('./compare')).compare(paths, options),
    );
  flowCommand('validate <flows...>').description('ask an engine whether it would run each flow').action(validate);
  cli
    .command('inspect <flow>')
    .description('show what a flow holds and needs, and the name by which a test can call each part')
    .option('--json', 'print the same as JSON')
    .action(inspect);
  cli
    .command('scaffold <flow>')
    .description('write a first test of a flow')
    .addOption(
      new Option('--format <format>', 'the language of the test; default: yaml').choices(Object.keys(LANGUAGES)),
    )
    .option('--output <file>', 'the file to write, which must be new; default: beside the flow')
    .action(scaffold);
  cli
    .command('open <flow>')
    .description("show a flow on NiFi's canvas, stopped and on a private network")
    .option('--save', 'write each edit back to the file')
    .addOption(
      new Option('--save-as <file>', 'write the flow and each edit to a new flow definition').conflicts('save'),
    )
    .option('--image <image>', "NiFi's image")
    .option(...NIFI_VERSION)
    .option('--param <name=value>', 'a parameter, which is not saved; repeatable', many)
    .option(...SECRET, many)
    .option(...NAR, many)
    .action((flow: string, options: OpenOptions) => (require('./open') as typeof import('./open')).open(flow, options));
  cli
    .command('convert <flow>')
    .description('write a flow in another format')
    .addOption(new Option('--to <format>', 'the format to write').choices(Object.keys(FORMATS)).makeOptionMandatory())
    .option('--output <file>', 'the file to write, which must be new; default: standard output')
    .action(convert);
  cli
    .command('graph <flow>')
    .description('draw a flow as SVG')
    .option('--output <file>', 'the file to write, which must be new; default: standard output')
    .action(graph);

  cli
    .command('codegen [nars...]')
    .description('write typed factories for the components of NARs or of an image')
    .option('--image <image>', 'a NiFi image to boot and ask')
    .requiredOption('--output <file>', 'the TypeScript file to write')
    .action(async (nars: string[], options: { image?: string; output: string }) =>
      console.log(await codegen({ nars, ...options })),
    );
  cli
    .command('images [engines...]')
    .description('pull or build the images that tests need (default: nifi)')
    .action(images);
  cli.command('doctor').description('check that this machine can run tests').action(doctor);
  cli.command('prune').description('end warm engines, and remove what dead runs left').action(prune);
  cli
    .command('init [dir]')
    .description('set up a project with a first test')
    .option('--nifi-version <version>', 'the NiFi for all flows; default: auto, each export on its own')
    .option('--flow <file>', 'an exported flow, of which it writes a first test too')
    .addOption(new Option('--example <name>', 'start from a copy of an example').choices(exampleNames()))
    .action(init);
  return cli;
}
