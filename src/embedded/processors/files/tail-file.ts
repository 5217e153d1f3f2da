import { statSync } from 'node:fs';
import { posix } from 'node:path';
import type { ProcessContext } from '../../api/definition';
import { StandardValidators as is } from '../../api/standard-validators';
import { compileJavaRegex } from '../../java/regex';
import { builtIn } from '../built-in';
import { isPattern } from '../patterns';
import { Tail, type TailRules } from './tail';
import { filesIn, modifiedAt } from './walk';
import { isSince } from '../../java/versions';

const BASE = 'tail-base-directory';

const properties = {
  'tail-mode': { required: true },
  'File to Tail': { required: true, validators: [isPattern] },
  'Rolling Filename Pattern': { validators: [is.nonEmpty] },
  [BASE]: {},
  'Initial Start Position': { required: true },
  'tailfile-recursive-lookup': { required: true },
  'tailfile-lookup-frequency': { required: true, validators: [is.timePeriod] },
  'tailfile-maximum-age': { required: true, validators: [is.timePeriod] },
  'Line Start Pattern': { validators: [is.regularExpression] },
  'Max Buffer Size': { required: true, validators: [is.dataSize] },
} as const;
type Context = ProcessContext<typeof properties>;

export const TailFile = builtIn({
  name: 'org.apache.nifi.processors.standard.TailFile',
  properties,
  triggerSerially: true,
  validate(context) {
    const isNeeded = context.property('tail-mode').value === 'Multiple files';
    const base = context.property(BASE).evaluate();
    const stats = base ? statSync(context.realPath(base), { throwIfNoEntry: false }) : undefined;
    const isFit = isNeeded ? stats?.isDirectory() : base === undefined || stats !== undefined;
    return isFit
      ? []
      : [{ subject: BASE, input: context.property(BASE).value, explanation: 'must be a directory that exists' }];
  },
  onScheduled: (context) => ({ rules: rulesOf(context), tails: new Map<string, Tail>(), looksAt: -Infinity }),
  async onTrigger(context, session, memory) {
    const { tails, rules } = memory;
    const frequencyMs = context.property('tailfile-lookup-frequency').asDurationMs();
    if (context.isRunOnce || context.now() >= memory.looksAt) {
      memory.looksAt = context.now() + frequencyMs;
      const paths = new Set(lookUp(context));
      for (const [path, tail] of tails) if (!paths.has(path) && tails.delete(path)) tail.close();
      for (const path of paths) if (!tails.has(path)) tails.set(path, new Tail(path, rules));
    }
    if (frequencyMs > 0 && context.property('tail-mode').value !== 'Single file')
      context.waitsUntil(memory.looksAt, 'polling interval');
    for (const tail of tails.values()) await tail.poll(session);
  },
  onStopped: (_, { tails }) => tails.forEach((tail) => tail.close()),
});

function rulesOf(context: Context): TailRules {
  const ignoresStart = context.property('tail-mode').value !== 'Single file' && isSince(context, '2.4.0');
  const start = ignoresStart ? undefined : context.property('Line Start Pattern').value;
  const maxBytes = context.property('Max Buffer Size').asBytes();
  return {
    host: context.host,
    startPosition: context.property('Initial Start Position').value,
    rollingPattern: context.property('Rolling Filename Pattern').value,
    messages: start === undefined ? undefined : { start: compileJavaRegex(start), maxBytes },
  };
}

function lookUp(context: Context): string[] {
  const wanted = context.property('File to Tail').evaluate();
  if (context.property('tail-mode').value === 'Single file') return [wanted];
  const base = context.property(BASE).evaluate()!;
  const paths = compileJavaRegex(`${base.replace(/\/$/, '')}/${wanted}`);
  const oldest = context.now() - context.property('tailfile-maximum-age').asDurationMs();
  return [...filesIn(context.host.realPath(base), context.property('tailfile-recursive-lookup').asBoolean())]
    .filter(({ stats }) => modifiedAt(stats) > oldest)
    .map(({ folder, name }) => posix.join(base, folder, name))
    .filter((path) => paths.matches(path));
}
