// Loads the chunks of dist/*.pack, which build/packs.mjs describes.

const { join } = require('node:path');
const { CachedScript } = require('./code-cache.cjs');

const DIST = join(__dirname, '../dist');
const packs = new Map();
const loaded = new Map();

// A script that comes from a code cache cannot import by itself.
const importModule = (specifier) => import(specifier.replace(/^\.\//, '../dist/'));

function openPack(name) {
  const cached = new CachedScript(DIST, `${name}.pack`);
  const chunks = cached.script.runInThisContext()(loadChunk, require, importModule, join(DIST, `${name}.pack`));
  packs.set(name, { cached, chunks });
}

function loadChunk(pack, chunk) {
  if (!packs.has(pack)) openPack(pack);
  if (!loaded.has(chunk)) loaded.set(chunk, packs.get(pack).chunks[chunk]());
  return loaded.get(chunk);
}

/** Runs that loaded the same chunks and ended alike have called much the same functions. */
function saveCodeCaches(exitCode) {
  const kindOfRun = [exitCode, ...loaded.keys()].join();
  for (const { cached } of packs.values()) cached.save(kindOfRun);
}

module.exports = { loadChunk, saveCodeCaches };
