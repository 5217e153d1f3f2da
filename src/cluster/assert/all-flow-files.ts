import { counted } from '../../common/text';
import type { Outlet } from '../../flow/runtime';
import type { Mismatch } from '../../validators/validator';
import type { Goal } from '../check/goal';
import type { DeployedFlow } from '../state/deployed-flow';
import { describeOutlet } from '../state/observation';

/** A FlowFile that has left a component. */
export interface SeenFlowFile {
  /** What a message calls it. */
  readonly name: string;
  readonly attributes: Readonly<Record<string, string>>;
  readonly content: Buffer;
}

export type FlowFilesJudge = (flowFiles: readonly SeenFlowFile[]) => Mismatch | undefined;

/** An exact goal for all FlowFiles that have left by an outlet, but for the first `offset`. */
export function allFlowFilesGoal(deployed: DeployedFlow, outlet: Outlet, judge: FlowFilesJudge, offset = 0): Goal {
  const place = describeOutlet(deployed.index.label(outlet.componentId), outlet.relationship);
  const seen: SeenFlowFile[] = [];
  let last: { readonly count: number; readonly mismatch: Mismatch | undefined } | undefined;
  return {
    atLeast: false,
    receives: { deployed, outlet },
    async judge() {
      const left = deployed.countAt(outlet) - offset;
      const fresh = left > seen.length ? await deployed.engine.flowFiles(outlet, offset + seen.length) : [];
      for (const { attributes, content } of fresh)
        seen.push({ name: `FlowFile ${seen.length + 1}`, attributes, content: Buffer.from(content) });
      if (seen.length < left) {
        const received = `${counted(left, 'FlowFile')}; ${left - seen.length} cannot be read yet, and may be penalized`;
        return { mismatch: { expected: `the FlowFiles from ${place}`, received } };
      }
      if (last?.count !== seen.length) last = { count: seen.length, mismatch: judge(seen) };
      const { mismatch } = last;
      return {
        mismatch: mismatch && { ...mismatch, expected: `${mismatch.expected}, from ${place}` },
        isEmpty: left === 0,
      };
    },
  };
}
