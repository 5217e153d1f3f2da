import type { Draft } from './draft';

/** What a flow did, in a form that is equal wherever it ran. */
export type Result =
  | { readonly isValid: false }
  | {
      readonly isValid: true;
      readonly losesData: boolean;
      /** One line for each file and for each FlowFile that stayed queued, sorted. */
      readonly lines: readonly string[];
    };

export interface FlowFile {
  readonly attributes: Readonly<Record<string, string>>;
  readonly text: string;
}

/** Ids, times and facts of the machine. Only their presence is compared. */
const VOLATILE = /uuid$|^fragment\.identifier$|^merge\.bin\.age$|^file\.(\w+Time|owner|group|permissions)$/;
const UUID = /[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}/g;

function describe(attributes: FlowFile['attributes']): string {
  const shown = Object.entries(attributes).map(([name, value]) => `${name}=${VOLATILE.test(name) ? '*' : value}`);
  return shown.sort().join(', ');
}

/** `files` has the text of each file by its path below the output, and `queued` the FlowFiles before each node. */
export function linesOf(
  draft: Draft,
  files: ReadonlyMap<string, string>,
  queued: ReadonlyMap<string, readonly FlowFile[]>,
): string[] {
  const written = [...files].map(
    ([path, text]) =>
      `${path}: ${path.includes('/attributes-') ? describe(JSON.parse(text) as FlowFile['attributes']) : text}`,
  );
  const stayed = [...queued].flatMap(([id, flowFiles]) =>
    flowFiles.map(({ attributes, text }) =>
      draft.resting.get(id) === 'counted' ? `before ${id}` : `before ${id}: ${text} with ${describe(attributes)}`,
    ),
  );
  return [...written, ...stayed].map((line) => line.replace(UUID, '*')).sort();
}
