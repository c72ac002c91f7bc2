// Compiles the kernels and the built-in declarations, bundles the code into dist/, and writes the library's types and
// the man page.
//
//   --no-types   leaves those two out, which saves most of the time
//   --for-tests  also compiles src/ into .modules/, which the tests import
//   --profile    keeps the names of the kernels' functions, for a profiler

import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { parseArgs } from 'node:util';
import { build } from 'esbuild';
import { compileDeclarations } from './build/declarations.mjs';
import { compileKernels } from './build/kernel.mjs';
import { syncFolder } from './build/output.mjs';
import { bundlePacks, PACKS } from './build/packs.mjs';
import { bundlePage } from './build/page.mjs';
import { PROGRAMS } from './build/programs.mjs';

process.chdir(import.meta.dirname);
const require = createRequire(import.meta.url);
const flag = { type: 'boolean', default: false };
const { values: flags } = parseArgs({ options: { 'no-types': flag, 'for-tests': flag, profile: flag } });

const common = { platform: 'node', target: 'node20.19', sourcemap: true, write: false, logLevel: 'warning' };
/** The source maps ship without the sources' text, which a stack trace does not need. */
const bundled = { ...common, bundle: true, outdir: 'dist', sourcesContent: false };

/** Packages to bundle: most commands need them, or they are ES modules only. Others load from node_modules on use. */
const INLINED = ['commander', 'hysnappy', 'string-width'];

/** A plugin that replaces a module with `contents`, for the importers that `importedBy` matches. */
function stub(filter, contents, importedBy = /./) {
  return {
    name: 'stub',
    setup({ onResolve, onLoad }) {
      onResolve({ filter }, ({ path, importer }) => (importedBy.test(importer) ? { path, namespace: 'stub' } : null));
      onLoad({ filter, namespace: 'stub' }, () => ({ contents }));
    },
  };
}

const externalUi = {
  name: 'external-ui',
  setup: ({ onResolve }) => onResolve({ filter: /\/ui\/index\.js$/ }, () => ({ path: './ui.mjs', external: true })),
};

const { dependencies, optionalDependencies } = require('./package.json');
const ownCode = {
  ...bundled,
  define: { 'import.meta.filename': '__filename' },
  external: Object.keys({ ...dependencies, ...optionalDependencies }).filter((name) => !INLINED.includes(name)),
  // Commander loads `child_process`, and with it most of Node's networking, for a feature that logidx does not use.
  plugins: [externalUi, stub(/^node:child_process$/, '', /node_modules.commander/)],
};

const library = { ...ownCode, entryPoints: ['src/index.ts'], format: 'cjs', outExtension: { '.js': '.cjs' } };

/** The UI has its own bundle because Ink must be an ES module. Built for production, it loads in a third of the time. */
const ui = {
  ...bundled,
  entryPoints: { ui: 'src/ui/index.ts' },
  format: 'esm',
  outExtension: { '.js': '.mjs' },
  // Minifying merges statements, which the coverage report could then not tell apart.
  minify: !process.env.LOGIDX_COVERAGE,
  define: { 'process.env.NODE_ENV': '"production"', fetch: 'undefined' },
  banner: {
    js: "import { createRequire as makeRequire } from 'node:module'; const require = makeRequire(import.meta.url);",
  },
  plugins: [stub(/^react-devtools-core$/, 'export default {};')],
};

/**
 * A plain module for each file of src/. Vitest's own loader would compile the files again in each worker, and make
 * every use of an import a getter, which slows the engine by a fifth. The folder is beside src/, so that relative paths
 * that lead out of src/ still resolve.
 */
const testModules = {
  ...common,
  entryPoints: ['src/**/*.ts', 'src/**/*.tsx'],
  outbase: 'src',
  outdir: '.modules',
  format: 'esm',
  supported: { 'import-attributes': true },
};

const filesOf = async (options) => (await build(options)).outputFiles;

async function buildDist() {
  const files = await Promise.all([filesOf(library), filesOf(ui), bundlePacks(PROGRAMS, PACKS, ownCode), bundlePage()]);
  // The command writes its code caches here, and checks for itself that they are current.
  const keep = flags['no-types'] ? /\.cache$|\.d\.ts$|\.1$/ : /\.cache$/;
  syncFolder('dist', files.flat(), keep);
}

try {
  await compileKernels({ keepNames: flags.profile });
  await compileDeclarations();
  await Promise.all([buildDist(), flags['for-tests'] && filesOf(testModules).then((f) => syncFolder('.modules', f))]);
  if (!flags['no-types']) {
    execFileSync(process.execPath, [require.resolve('typescript/bin/tsc')], { stdio: 'inherit' });
    writeFileSync('dist/logidx.1', execFileSync(process.execPath, ['bin/logidx.cjs', 'man']));
  }
} catch (error) {
  // esbuild and tsc have printed their own errors.
  if (!error.errors && !error.status) console.error(error);
  process.exitCode = 1;
}
