// Compiles each AssemblyScript kernel into a TypeScript file that holds its WASM, so that the bundles need no file
// beside them. That takes seconds, so the file records a digest of its inputs, and is rewritten only when they change.

import { createHash } from 'node:crypto';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { isAbsolute, join } from 'node:path';

/** `src/<folder>/kernel/<name>.ts` is compiled into `src/<folder>/<name>-binary.ts`. */
const KERNELS = [
  'src/formats/kernel/line-feeds.ts',
  'src/ingest/direct/kernel/sieve.ts',
  'src/terms/kernel/hash.ts',
  'src/bloom/kernel/insert.ts',
  'src/bucket/common/kernel/deflate.ts',
  'src/bucket/common/kernel/reader.ts',
  'src/bucket/v2/kernel/builder.ts',
  'src/bucket/v2/kernel/decoder.ts',
  'src/bucket/v2/kernel/joiner.ts',
];

const FLAGS = '--enable simd --runtime stub --noAssert --uncheckedBehavior always --use abort= --debug'.split(' ');

/** This file has the compiler's options, and the manifest pins the versions of the compiler and the optimiser. */
const COMPILER = [import.meta.filename, createRequire(import.meta.url).resolve('assemblyscript/package.json')];

const textOf = (path) => (existsSync(path) ? readFileSync(path, 'utf8') : null);

export async function compileKernels(options) {
  for (const entry of KERNELS) await compileKernel(entry, options);
}

/** Resolves to false if the output was up to date. */
export async function compileKernel(entry, { keepNames = false } = {}) {
  const output = entry.replace(/kernel[\\/]([\w-]+)\.ts$/, '$1-binary.ts');
  const digestOf = (texts) =>
    createHash('sha256')
      .update(JSON.stringify([keepNames, COMPILER.map(textOf), texts]))
      .digest('hex');
  const [, digest, paths] = /^\/\/ Inputs: (\w+) (\[.*\])$/m.exec(textOf(output) ?? '') ?? [];
  if (digest && digest === digestOf(JSON.parse(paths).map(textOf))) return false;

  const { binary, sources } = await compile(entry);
  const lines = [
    '// Written by build/kernel.mjs. Do not edit.',
    `// Inputs: ${digestOf([...sources.values()])} ${JSON.stringify([...sources.keys()])}`,
    `export const KERNEL_BASE64: string = '${(await optimise(binary, keepNames)).toString('base64')}';`,
  ];
  writeFileSync(output, `${lines.join('\n')}\n`);
  return true;
}

/** Returns the WASM, and the text of each file that the compiler asked for (null if there is no such file). */
async function compile(entry) {
  const { default: asc } = await import('assemblyscript/asc');
  const sources = new Map();
  let binary;
  const { error, stderr } = await asc.main([entry, '--outFile', 'kernel.wasm', ...FLAGS], {
    readFile(name, folder) {
      const path = isAbsolute(name) ? name : join(folder, name);
      sources.set(path, textOf(path));
      return sources.get(path);
    },
    writeFile(_name, contents) {
      binary = contents;
    },
  });
  if (error) throw new Error(`The kernel ${entry} does not compile.\n${stderr}`);
  return { binary, sources };
}

/** V8 does not inline in WASM, and the compiler's own limit would leave calls in the loops that run for every token. */
async function optimise(binary, keepNames) {
  const { default: binaryen } = await import('assemblyscript/binaryen');
  const { SIMD128, BulkMemory, BulkMemoryOpt, SignExt, NontrappingFPToInt, MutableGlobals } = binaryen.Features;
  const module = binaryen.readBinary(binary);
  module.setFeatures(SIMD128 | BulkMemory | BulkMemoryOpt | SignExt | NontrappingFPToInt | MutableGlobals);
  binaryen.setDebugInfo(keepNames);
  binaryen.setOptimizeLevel(3);
  binaryen.setShrinkLevel(0);
  binaryen.setAlwaysInlineMaxSize(120);
  binaryen.setPassArgument('no-inline', '*#grow');
  module.runPasses(['no-inline']);
  module.optimize();
  module.optimize();
  return Buffer.from(module.emitBinary());
}
