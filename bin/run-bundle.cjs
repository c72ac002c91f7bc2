// Loads the chunks of dist/*.pack, which build/packs.mjs describes. The build saves V8's code for what a search runs,
// which spares compiling it at every start. Under another version of Node, V8 ignores that code and compiles as usual.

const { readFileSync } = require('node:fs');
const { Script } = require('node:vm');

const packs = new Map();
const loaded = new Map();

// A script that comes from saved code cannot import by itself.
const importModule = (specifier) => import(specifier.replace(/^\.\//, '../dist/'));

function openPack(name) {
  const filename = `${__dirname}/../dist/${name}.pack`;
  const script = new Script(readFileSync(filename, 'latin1'), {
    filename,
    cachedData: readFileSync(`${filename}.cache`),
  });
  packs.set(name, { script, chunks: script.runInThisContext()(loadChunk, require, importModule, filename) });
}

function loadChunk(pack, chunk) {
  if (!packs.has(pack)) openPack(pack);
  if (!loaded.has(chunk)) loaded.set(chunk, packs.get(pack).chunks[chunk]());
  return loaded.get(chunk);
}

module.exports = { loadChunk, packs };
