// Loads the chunks of dist/*.pack, which build/packs.mjs describes.

const { join } = require('node:path');
const { CachedScript } = require('./code-cache.cjs');

const DIST = join(__dirname, '../dist');
const packs = new Map();
const loaded = new Map();
const caches = [];

// Workers and child processes inherit the environment, but not a flag such as `--enable-source-maps`.
if (process.env.LOGIDX_DEBUG) process.setSourceMapsEnabled(true);

// A script that comes from a code cache cannot call `import()` itself.
const importModule = (specifier) => import(specifier.replace(/^\.\//, '../dist/'));

function exportsOf(file) {
  // Node applies a source map only to what its own loader has loaded, and not to a `vm.Script`.
  if (process.sourceMapsEnabled) return require(join(DIST, file));
  const cached = new CachedScript(DIST, file);
  caches.push(cached);
  return cached.script.runInThisContext();
}

function loadChunk(pack, chunk) {
  const file = `${pack}.pack`;
  if (!packs.has(pack)) packs.set(pack, exportsOf(file)(loadChunk, require, importModule, join(DIST, file)));
  if (!loaded.has(chunk)) loaded.set(chunk, packs.get(pack)[chunk]());
  return loaded.get(chunk);
}

/** Two runs are of one kind if they load the same chunks and exit alike, since they then call much the same functions. */
function saveCodeCaches(exitCode) {
  const kindOfRun = [exitCode, ...loaded.keys()].join();
  for (const cache of caches) cache.save(kindOfRun);
}

module.exports = { loadChunk, saveCodeCaches };
