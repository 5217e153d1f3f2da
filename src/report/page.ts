import { groupBy } from '../common/collections';
import { counted, listed } from '../common/text';
import type { FlowCoverage, Ratio } from './coverage';
import { describeRatio, missedIn } from './coverage-text';
import type { TestEntry } from './entries';
import { coverageMarks } from './marks';
import { markup, type Markup } from './markup';
import { Sections } from './sections';
import { GRAPH_STYLE, PAGE_STYLE } from './styles';

/** The page has no script, and its policy forbids any, as it does every request. */
export function reportPage(
  tests: readonly TestEntry[],
  flows: readonly FlowCoverage[],
  shortfalls: readonly string[],
): string {
  const sections = new Sections();
  const failed = tests.filter(({ errors }) => errors.length > 0);
  const passed = tests.filter(({ errors }) => errors.length === 0);
  const byFile = (some: readonly TestEntry[]): Markup[] =>
    [...groupBy(some, ({ file }) => file)]
      .sort(([first], [second]) => first.localeCompare(second))
      .map(([file, own]) => markup`<h3>${file}</h3>${own.map((test) => testSection(test, sections))}`);
  return markup`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width">
<title>Flow tests: ${failed.length} failed, ${passed.length} passed</title>
<style>${PAGE_STYLE}${GRAPH_STYLE}</style>
<header>
<h1>Flow tests</h1>
<a class="badge ${failed.length > 0 ? 'bad' : 'plain'}" href="#failed">${failed.length} failed</a>
<a class="badge good" href="#passed">${passed.length} passed</a>
<a class="badge ${shortfalls.length > 0 ? 'bad' : 'plain'}" href="#coverage">coverage of ${counted(flows.length, 'flow')}</a>
<span class="sizes">Graphs: <label><input type="radio" name="size" id="whole">whole</label> <label><input type="radio" name="size" checked>readable</label> <label><input type="radio" name="size" id="full-size">full size</label></span>
</header>
${failed.length > 0 && markup`<h2 id="failed">Failed</h2>${byFile(failed)}`}
<h2 id="coverage">Coverage</h2>
${shortfalls.map((text) => markup`<p class="problem">${text}</p>`)}
${flows.length === 0 ? markup`<p class="note">No flow ran.</p>` : flows.map((flow) => coverageSection(flow, sections))}
${passed.length > 0 && markup`<h2 id="passed">Passed</h2>${byFile(passed)}`}
</html>
`.text;
}

function testSection({ title, errors, deployments }: TestEntry, sections: Sections): Markup {
  const hasFailed = errors.length > 0;
  return markup`<details class="card test ${hasFailed ? 'bad' : 'good'}"${hasFailed && markup` open`}><summary>${title}</summary>
${errors.map((text) => markup`<pre class="error">${text}</pre>`)}
${deployments.map((record) => sections.deployment(record, hasFailed))}</details>\n`;
}

function coverageSection(flow: FlowCoverage, sections: Sections): Markup {
  const meter = (name: string, ratio: Ratio): Markup =>
    markup`<span class="ratio"><meter value="${ratio.percent}" max="100" low="50" high="99.9" optimum="100"></meter> ${describeRatio(ratio)} ${name}</span>`;
  const missed = missedIn(flow);
  return markup`<details class="card flow"><summary>${flow.name}${meter('relationships', flow.relationships)}${meter('processors', flow.processors)}</summary>
<p class="note">${counted(flow.deployments, 'deployment')}. ${missed.length > 0 && `No data: ${listed(missed)}.`}</p>
${sections.graph(flow.graph, coverageMarks(flow))}</details>\n`;
}
