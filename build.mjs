// Compiles the kernel, bundles the code into dist/, and writes the library's type declarations.
// With --no-types it leaves the declarations out, which is most of the time that it takes.
// With --profile the kernel keeps the names of its functions.

import { execFileSync } from 'node:child_process';
import { createRequire } from 'node:module';
import { build } from 'esbuild';
import { compileKernel } from './build-kernel.mjs';

process.chdir(import.meta.dirname);

const common = { bundle: true, platform: 'node', target: 'node20.19', outdir: 'dist', logLevel: 'warning' };

/** These are needed by most commands, or can only be modules. The rest are loaded from node_modules when used. */
const INLINED = ['commander', 'csv-stringify', 'string-width'];

/** CommonJS, which Node starts sooner than a module. */
function bundleCode() {
  const { dependencies, optionalDependencies } = createRequire(import.meta.url)('./package.json');
  const packages = Object.keys({ ...dependencies, ...optionalDependencies }).filter((name) => !INLINED.includes(name));
  return build({
    ...common,
    entryPoints: {
      index: 'src/index.ts',
      cli: 'src/cli/main.ts',
      'build-worker': 'src/bucket/build-worker.ts',
      'search-worker': 'src/search/search-worker.ts',
      'isolated-worker': 'src/search/isolated-worker.ts',
      'browse-worker': 'src/search/browse/browse-worker.ts',
      'ingest-process': 'src/ui/ingest-process.ts',
    },
    format: 'cjs',
    outExtension: { '.js': '.cjs' },
    define: { 'import.meta.filename': '__filename' },
    external: packages,
    plugins: [
      {
        name: 'ui-apart',
        setup: ({ onResolve }) =>
          onResolve({ filter: /\/ui\/index\.js$/ }, () => ({ path: './ui.mjs', external: true })),
      },
    ],
  });
}

/** Ink can only be a module. Bundled for production, it loads in a third of the time. */
function bundleUi() {
  return build({
    ...common,
    entryPoints: { ui: 'src/ui/index.ts' },
    format: 'esm',
    outExtension: { '.js': '.mjs' },
    minify: true,
    define: { 'process.env.NODE_ENV': '"production"' },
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

await compileKernel('terms', 'hash.ts');
await compileKernel('bucket', 'index.ts');
await Promise.all([bundleCode(), bundleUi()]);
if (!process.argv.includes('--no-types')) {
  execFileSync(process.execPath, [createRequire(import.meta.url).resolve('typescript/bin/tsc')], { stdio: 'inherit' });
}
