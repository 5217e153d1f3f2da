import { isWarning } from '../cluster/explain/log-digest';
import type { FlowFilePath } from '../cluster/explain/paths';
import type { DeploymentRecord } from '../cluster/explain/record';

const KEPT_LINES = 200;
const KEPT_PATHS = 100;
const KEPT_STEPS = 100;
const KEPT_CHARACTERS = 4000;

/** As much of a record as a page can hold for every test of a run. It says what it leaves out. */
export function abridged(record: DeploymentRecord): DeploymentRecord {
  const { logs, paths, untraced } = record;
  const kept = new Set([...logs.filter(isWarning).slice(0, KEPT_LINES), ...logs.slice(-KEPT_LINES)]);
  const gap = { level: 'info', message: `(${logs.length - kept.size} lines are left out)` } as const;
  return {
    ...record,
    logs: [
      ...(kept.size < logs.length ? [gap] : []),
      ...logs.filter((line) => kept.has(line)).map((line) => ({ ...line, message: cut(line.message) })),
    ],
    paths: paths.slice(0, KEPT_PATHS).map(abridgedPath),
    untraced: paths.length > KEPT_PATHS ? `${paths.length - KEPT_PATHS} later FlowFiles are left out.` : untraced,
  };
}

function abridgedPath({ steps, attributes, ...path }: FlowFilePath): FlowFilePath {
  const extra = steps.length - KEPT_STEPS;
  return {
    ...path,
    steps: extra > 0 ? steps.toSpliced(KEPT_STEPS / 2, extra, { type: `(${extra} steps)`, componentId: '' }) : steps,
    attributes: Object.fromEntries(Object.entries(attributes).map(([name, value]) => [name, cut(value)])),
  };
}

function cut(text: string): string {
  return text.length > KEPT_CHARACTERS ? `${text.slice(0, KEPT_CHARACTERS)}… (${text.length} characters)` : text;
}
