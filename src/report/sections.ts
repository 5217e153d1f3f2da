import { isWarning, logText } from '../cluster/explain/log-digest';
import type { FlowFilePath } from '../cluster/explain/paths';
import type { DeploymentRecord } from '../cluster/explain/record';
import { byId } from '../common/collections';
import type { FlowGraph } from '../flow/graph';
import { describeProblem } from '../flow/problems';
import { counted } from '../common/text';
import { canvasesOf, type Canvas } from './canvas';
import { drawCanvas, obstacleTo, svgOf } from './draw-canvas';
import type { Layout } from './layout';
import { runMarks, type Marks } from './marks';
import { markup, type Markup, type Part } from './markup';

/** A graph shrinks to fit the page, but no further than its text can be read. */
const SMALLEST_SCALE = 0.8;
const OPEN_CANVASES = 3;
const OPEN_ROWS = 10;
/** A drawing beyond this size scrolls, so its marked boxes may be out of sight. */
const IN_SIGHT = { width: 1200, height: 700 };
const MOST_LINKS = 12;

/** Makes the parts of one page. Layouts and configs that many tests share are made once. */
export class Sections {
  readonly #layouts = new Map<string, Layout>();
  readonly #configs = new Map<string, number>();
  #boxCount = 0;

  graph(graph: FlowGraph, marks: Marks): Markup[] {
    const canvases = canvasesOf(graph, marks);
    return canvases.map((canvas, index) => {
      const obstacle = obstacleTo(canvas);
      if (obstacle !== undefined) return markup`<p class="note">${obstacle}</p>`;
      const figure = this.#figure(canvas);
      if (canvases.length === 1) return figure;
      const isOpen = canvases.length <= OPEN_CANVASES || index === 0 || canvas.tone === 'bad' || canvas.tone === 'warn';
      return markup`<details class="canvas ${canvas.tone}"${isOpen && markup` open`}><summary>${canvas.title}</summary>${figure}</details>`;
    });
  }

  deployment(record: DeploymentRecord, hasFailed: boolean): Markup {
    const { name, engine, graph, problems, death, logs, paths, untraced, config } = record;
    const components = byId(graph.components);
    const lines = logs.map(
      (line) => markup`<span class="${isWarning(line) ? line.level : 'info'}">${logText(line)}</span>\n`,
    );
    const rows = paths.map((path, index) => pathRow(path, index, (id) => components.get(id)?.name));
    const paragraphs = problems.map((problem) => markup`<p class="problem">${describeProblem(problem)}</p>`);
    return markup`<section><h4>${name} <span class="note">${problems.length > 0 ? 'refused by' : 'on'} ${engine}</span></h4>
${record.versionNote !== undefined && markup`<p class="note">${record.versionNote}</p>`}
${death !== undefined && markup`<p class="problem">It ${death}.</p>`}
${paragraphs.length > 0 && fold(counted(paragraphs.length, 'problem'), paragraphs, !hasFailed)}
${this.graph(graph, runMarks(record, hasFailed))}
${rows.length > 0 && fold(counted(rows.length, 'FlowFile'), markup`<table>${rows}</table>`, hasFailed && rows.length <= OPEN_ROWS)}
${untraced !== undefined && markup`<p class="note">${untraced}</p>`}
${lines.length > 0 && fold(`Log (${counted(lines.length, 'line')})`, markup`<pre class="log">${lines}</pre>`)}
${config !== undefined && this.#config(config)}</section>`;
  }

  #figure(canvas: Canvas): Markup {
    const marked = (['bad', 'warn'] as const).flatMap((tone) => canvas.boxes.filter((box) => box.tone === tone));
    const ids = new Map(marked.slice(0, MOST_LINKS).map((box) => [box, `box-${this.#boxCount++}`]));
    const drawn = drawCanvas(canvas, this.#layouts, (box) => ids.get(box));
    const isLarge = drawn.width > IN_SIGHT.width || drawn.height > IN_SIGHT.height;
    const links = [...ids].map(([{ name, tone }, id]) => markup` <a class="${tone}" href="#${id}">${name}</a>`);
    const more = marked.length > ids.size && ` and ${marked.length - ids.size} more`;
    return markup`${isLarge && links.length > 0 && markup`<p class="note places">Go to:${links}${more}</p>`}
<figure${isLarge && markup` class="large"`} style="--smallest: ${Math.round(drawn.width * SMALLEST_SCALE)}px">${svgOf(drawn)}</figure>`;
  }

  #config(config: string): Markup {
    const known = this.#configs.get(config);
    if (known !== undefined)
      return fold('Config', markup`<a href="#config-${known}">The same as in an earlier test</a>`);
    this.#configs.set(config, this.#configs.size);
    return fold('Config', markup`<pre id="config-${this.#configs.get(config)}">${config}</pre>`);
  }
}

function fold(title: string, body: Part, isOpen = false): Markup {
  return markup`<details${isOpen && markup` open`}><summary>${title}</summary>${body}</details>`;
}

function pathRow(
  { parents, attributes, steps }: FlowFilePath,
  index: number,
  nameOf: (id: string) => string | undefined,
): Markup {
  const origin =
    parents.length > 0 && markup`<li class="note">from ${parents.map((parent) => `#${parent + 1}`).join(', ')}</li>`;
  const trail = steps.map((step) => {
    const remark = step.relationship ?? step.transitUri ?? step.terminatedOn ?? step.details;
    return markup`<li><b>${nameOf(step.componentId)}</b> ${step.type.toLowerCase().replaceAll('_', ' ')} <span class="note">${remark}</span></li>`;
  });
  const values = Object.entries(attributes).map(([name, value]) => markup`<dt>${name}</dt><dd>${value}</dd>`);
  return markup`<tr><th>#${index + 1} ${attributes['filename']}</th><td><ol>${origin}${trail}</ol></td><td>${fold(counted(values.length, 'attribute'), markup`<dl>${values}</dl>`)}</td></tr>`;
}
