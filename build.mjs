// Compiles the kernel, bundles the code into dist/, and writes the library's type declarations.
// With --no-types it leaves the declarations out, which is most of the time that it takes.
// With --profile the kernel keeps the names of its functions.

import { execFileSync } from 'node:child_process';
import { mkdirSync } from 'node:fs';
import { createRequire } from 'node:module';
import { build } from 'esbuild';
import { compileKernel } from './build/kernel.mjs';
import { bundlePacks } from './build/packs.mjs';
import { PROGRAMS } from './build/programs.mjs';

process.chdir(import.meta.dirname);

const common = { bundle: true, platform: 'node', target: 'node20.19', outdir: 'dist', logLevel: 'warning' };

/** These are needed by most commands, or can only be modules. The rest are loaded from node_modules when used. */
const INLINED = ['commander', 'string-width'];

/** Commander loads `child_process`, and with it most of Node's networking, for a feature that logidx does not use. */
const noSubprocesses = {
  name: 'no-subprocesses',
  setup({ onResolve, onLoad }) {
    onResolve({ filter: /^node:child_process$/ }, ({ path, importer }) =>
      importer.includes('commander') ? { path, namespace: 'absent' } : undefined,
    );
    onLoad({ filter: /./, namespace: 'absent' }, () => ({ contents: '' }));
  },
};

const uiApart = {
  name: 'ui-apart',
  setup: ({ onResolve }) => onResolve({ filter: /\/ui\/index\.js$/ }, () => ({ path: './ui.mjs', external: true })),
};

const { dependencies, optionalDependencies } = createRequire(import.meta.url)('./package.json');
const ownCode = {
  ...common,
  define: { 'import.meta.filename': '__filename' },
  external: Object.keys({ ...dependencies, ...optionalDependencies }).filter((name) => !INLINED.includes(name)),
  plugins: [uiApart, noSubprocesses],
};

function bundleLibrary() {
  return build({ ...ownCode, entryPoints: ['src/index.ts'], format: 'cjs', outExtension: { '.js': '.cjs' } });
}

/** Ink can only be a module. Bundled for production, it loads in a third of the time. */
function bundleUi() {
  return build({
    ...common,
    entryPoints: { ui: 'src/ui/index.ts' },
    format: 'esm',
    outExtension: { '.js': '.mjs' },
    minify: true,
    define: { 'process.env.NODE_ENV': '"production"', fetch: 'undefined' },
    banner: {
      js: "import { createRequire as makeRequire } from 'node:module'; const require = makeRequire(import.meta.url);",
    },
    plugins: [
      {
        name: 'no-devtools',
        setup({ onResolve, onLoad }) {
          onResolve({ filter: /^react-devtools-core$/ }, ({ path }) => ({ path, namespace: 'absent' }));
          onLoad({ filter: /./, namespace: 'absent' }, () => ({ contents: 'export default {};' }));
        },
      },
    ],
  });
}

await compileKernel('terms', 'hash');
await compileKernel('bloom', 'insert');
await compileKernel('bucket/v1', 'builder');
await compileKernel('bucket/v1', 'reader');
mkdirSync('dist', { recursive: true });
await Promise.all([bundleLibrary(), bundlePacks(PROGRAMS, ownCode), bundleUi()]);
if (!process.argv.includes('--no-types')) {
  execFileSync(process.execPath, [createRequire(import.meta.url).resolve('typescript/bin/tsc')], { stdio: 'inherit' });
}
