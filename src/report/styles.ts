import { markup } from './markup';

export const GRAPH_STYLE = markup`
svg text { font: 11px Helvetica, Arial, 'Liberation Sans', sans-serif; fill: #57606a; text-anchor: middle }
svg .name { font-size: 12.5px; font-weight: bold; fill: #1f2328 }
svg .title { font-size: 17px; font-weight: bold; fill: #1f2328; text-anchor: start }
svg .box rect { fill: #f6f8fa; stroke: #8c959f }
svg .box.group rect { stroke-width: 3 }
svg .box.good rect { fill: #e6f6ea; stroke: #2da44e }
svg .box.warn rect { fill: #fff6d5; stroke: #bf8700 }
svg .box.bad rect { fill: #ffe9e7; stroke: #cf222e; stroke-width: 2.5 }
svg text.bad { fill: #b3141f; font-weight: bold }
svg text.warn { fill: #7d4e00 }
svg .arrow { color: #6e7781 }
svg .arrow.used { color: #1a7f37 }
svg .arrow.unused { color: #a5adb6 }
svg .arrow path { fill: none; stroke: currentColor; stroke-width: 1.4 }
svg .arrow.unused path { stroke-dasharray: 4 3 }
svg .arrow polygon { fill: currentColor }
svg .arrow text { paint-order: stroke; stroke: #fff; stroke-width: 7; stroke-linejoin: round }
svg .arrow.used text { fill: #116329 }
`;

export const PAGE_STYLE = markup`
body { font: 14px/1.45 system-ui, Helvetica, Arial, sans-serif; color: #1f2328; background: #f6f8fa; margin: 0; padding: 16px 24px 48px }
header { display: flex; flex-wrap: wrap; align-items: center; gap: 10px }
header .sizes { margin-left: auto; color: #57606a }
h1 { font-size: 22px; margin: 0 8px 0 0 }
h2 { font-size: 17px; margin: 22px 0 8px }
h3 { font: 13px ui-monospace, monospace; color: #57606a; margin: 10px 0 6px }
h4 { margin: 14px 0 4px }
summary { cursor: pointer; padding: 3px 0; overflow-wrap: anywhere }
pre, dl { font: 12px/1.45 ui-monospace, 'DejaVu Sans Mono', monospace; white-space: pre-wrap; overflow-wrap: anywhere; margin: 6px 0 }
pre { background: #f6f8fa; padding: 10px; border-radius: 4px; max-height: 480px; overflow: auto }
pre.error { background: #fff5f4 }
.badge { padding: 2px 10px; border-radius: 12px; text-decoration: none; color: #1f2328; background: #e1e5ea }
.badge.good { background: #c9f0d3 }
.badge.bad { background: #cf222e; color: #fff }
.card { background: #fff; border: 1px solid #d0d7de; border-radius: 6px; margin: 6px 0; padding: 4px 14px }
.card[open] { padding-bottom: 12px }
.card > summary { font-weight: 600; display: flow-root list-item }
.test.bad { border-left: 4px solid #cf222e }
.test.good { border-left: 4px solid #2da44e }
.ratio { float: right; width: 310px; font-weight: normal }
.note { color: #57606a; font-weight: normal }
.problem, .log .error, .canvas.bad > summary { color: #b3141f }
.log .warn, .canvas.warn > summary { color: #7d4e00 }
p { margin: 4px 0 }
figure { margin: 6px 0; overflow-x: auto }
figure.large { max-height: 80vh; overflow: auto; border: 1px solid #d0d7de; border-radius: 4px }
figure .box { scroll-margin: 30vh 35vw }
figure .box:target rect { stroke-width: 5 }
.places a { margin-left: 8px; color: #7d4e00 }
.places a.bad { color: #b3141f }
body:has(#whole:checked) figure svg { min-width: 0; max-height: 79vh; margin: auto }
figure svg { max-width: 100%; min-width: var(--smallest); height: auto; display: block }
body:has(#full-size:checked) figure svg { max-width: none }
table { border-collapse: collapse; width: 100% }
th, td { text-align: left; vertical-align: baseline; padding: 4px 10px 4px 0; border-top: 1px solid #e1e5ea; overflow-wrap: anywhere }
th { width: 14%; font-weight: normal }
ol { margin: 0; padding: 0 }
li { display: inline }
li + li::before { content: ' → '; color: #8c959f }
td summary { color: #57606a; white-space: nowrap }
td:has(> [open]) { width: 40% }
dl { display: grid; grid-template-columns: fit-content(50%) 1fr; column-gap: 16px }
dt { color: #57606a }
dd { margin: 0 }
`;
