import { outlineOf } from '../cluster/explain/record';
import { gravest, type Marks, type Note } from '../report/marks';
import { markup, type Markup } from '../report/markup';
import { Sections } from '../report/sections';
import { GRAPH_STYLE, PAGE_STYLE } from '../report/styles';
import type { FlowPair } from './flow-pair';
import { caseLines, summaryOf, UNREACHED, unreachedLines } from './print';
import type { ComparedCase, Comparison, ComponentEdits } from './result';

/** A flow with what the comparison found at its components, by their ids. */
export interface DrawnFlow {
  readonly name: string;
  readonly flows: FlowPair;
  readonly parted: ReadonlySet<string>;
  readonly unreached: ReadonlyMap<string, ComponentEdits>;
}

/** As the report of a test run, the page has no script and makes no request. */
export function comparisonPage(comparison: Comparison, drawn: readonly DrawnFlow[]): string {
  const { status, cases, unreached, ignored } = comparison;
  const sections = new Sections();
  const drawings = drawn.map((flow) => {
    const { name, flows } = flow;
    // A component that was removed is only in the first drawing.
    const hasRemoved = [...flows.edits.values()].some(([edit]) => edit!.subject === 'removed');
    return (hasRemoved ? ([0, 1] as const) : ([1] as const)).map((side) => {
      const graph = sections.graph(flows.mask(outlineOf(flows.graphs[side])), marksOf(flow, side));
      return markup`<details class="card flow" open><summary>${name} <span class="note">with ${side === 0 ? comparison.before : comparison.after}</span></summary>${graph}</details>\n`;
    });
  });
  return markup`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width">
<title>${summaryOf(comparison)}</title>
<style>${PAGE_STYLE}${GRAPH_STYLE}</style>
<header><h1>Comparison</h1><span class="badge ${status === 'same' ? 'good' : 'bad'}">${status}</span>${summaryOf(comparison)}
<label><input type="checkbox" id="full-size"> Graphs at full size</label></header>
${unreached.length > 0 && markup`<h2>${UNREACHED}</h2><div class="card"><pre>${unreachedLines(comparison).join('\n')}</pre></div>`}
<h2>Cases</h2>
${cases.filter((each) => each.status !== 'same').map(caseSection)}${cases.filter((each) => each.status === 'same').map(caseSection)}
${drawings.length > 0 && markup`<h2>Flows</h2>${drawings}`}
${ignored.length > 0 && markup`<h2>Ignored</h2><p class="note">${ignored.join('; ')}.</p>`}
</html>
`.text;
}

function caseSection(result: ComparedCase): Markup {
  const lines = caseLines(result);
  const body =
    lines.length > 0 ? markup`<pre>${lines.join('\n')}</pre>` : markup`<p class="note">Both sides gave the same.</p>`;
  return markup`<details class="card test ${result.status === 'same' ? 'good' : 'bad'}"${lines.length > 0 && markup` open`}><summary>${result.name} <span class="note">${result.status}</span></summary>${body}</details>\n`;
}

function marksOf({ flows, parted, unreached }: DrawnFlow, side: 0 | 1): Marks {
  return {
    markOf(own) {
      const id = flows.identity(side, own);
      const edits = flows.editsAt(id);
      const isUnreached = edits.some((edit) => unreached.has(edit.id) && !flows.reached.has(edit));
      const what = edits[0]?.key === 'presence' && edits[0].id === id ? edits[0].subject : 'edited';
      const notes: Note[] = [];
      if (parted.has(id)) notes.push({ tone: 'bad', text: 'the runs part here' });
      if (edits.length > 0)
        notes.push(isUnreached ? { tone: 'warn', text: `${what}, not reached` } : { tone: 'good', text: what });
      return { tone: gravest(notes.map(({ tone }) => tone)), notes };
    },
  };
}
