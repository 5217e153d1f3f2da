// The linter loads this file itself, so it is plain JavaScript.
const paths = require('node:path');

/** A file may import from its own layer and from earlier ones. It belongs to the longest name that fits. */
const LAYERS =
  `common rpc flow catalog formats tls site-to-site embedded docker engines sandbox keeper records validators golden
  cluster/state cluster/links cluster/network cluster/deploy cluster/time cluster/check cluster/explain cluster/assert
  cluster canvas report runners flowtest feed compare cli`.split(/\s+/);
/** These folders are programs of their own, which the rest reaches only over a socket. */
const PROGRAMS = ['keeper/server', 'engines/embedded/in-container'];

const inSource = (path) => `${paths.relative(paths.join(__dirname, '../src'), path).replaceAll(paths.sep, '/')}/`;
const folderOf = (path, folders) =>
  folders.filter((folder) => path.startsWith(`${folder}/`)).sort((first, second) => second.length - first.length)[0];

function layers(context) {
  const file = inSource(context.filename);
  const own = folderOf(file, LAYERS);
  const check = (node) => {
    if (!node?.value?.startsWith?.('.') || /^(index|public-\w+)\.ts/.test(file)) return;
    const target = inSource(paths.join(paths.dirname(context.filename), node.value));
    const [layer, program] = [folderOf(target, LAYERS), folderOf(target, PROGRAMS)];
    if (own === undefined) context.report({ node, message: 'Give this folder a place in tools/lint-rules.js.' });
    else if (LAYERS.indexOf(layer) > LAYERS.indexOf(own))
      context.report({ node, message: `${own} may not import from ${layer}, which is a later layer.` });
    else if (program !== undefined && program !== folderOf(file, PROGRAMS))
      context.report({ node, message: `${program} runs in another process.` });
  };
  return {
    'ImportDeclaration, ExportNamedDeclaration, ExportAllDeclaration': ({ source }) => check(source),
    'CallExpression[callee.name="require"]': (call) => check(call.arguments[0]),
  };
}

function engineNames(context) {
  if (inSource(context.filename).startsWith('engines/')) return {};
  return {
    'BinaryExpression[right.value=/^(nifi|minifi-cpp|embedded)$/]': (node) => {
      if (/engine(Name)?$/i.test(context.sourceCode.getText(node.left)))
        context.report({ node, message: "Ask engines/capabilities.ts, and do not test an engine's name." });
    },
  };
}

module.exports = {
  meta: { name: 'project' },
  rules: { layers: { create: layers }, 'engine-names': { create: engineNames } },
};
