// Compiles AssemblyScript into a TypeScript file that holds the WASM, so that the bundles need no file beside them.

import { writeFileSync } from 'node:fs';
import asc from 'assemblyscript/asc';
import binaryen from 'assemblyscript/binaryen';

const FLAGS = '--enable simd --runtime stub --noAssert --uncheckedBehavior always --use abort= --debug'.split(' ');

/** From `src/<folder>/kernel/<entry>.ts` to `src/<folder>/<entry>-binary.ts`. */
export async function compileKernel(folder, entry) {
  let binary;
  const { error, stderr } = await asc.main([`src/${folder}/kernel/${entry}.ts`, '--outFile', 'kernel.wasm', ...FLAGS], {
    writeFile(_name, contents) {
      binary = contents;
    },
  });
  if (error) throw new Error(`The kernel does not compile.\n${stderr}`);
  writeFileSync(
    `src/${folder}/${entry}-binary.ts`,
    `// Written by build.mjs from kernel/.\nexport const KERNEL_BASE64: string = '${optimised(binary).toString('base64')}';\n`,
  );
}

/** V8 does not inline in WASM, and the compiler's own limit would leave calls in the loops that run for every token. */
function optimised(binary) {
  const { SIMD128, BulkMemory, BulkMemoryOpt, SignExt, NontrappingFPToInt, MutableGlobals } = binaryen.Features;
  const module = binaryen.readBinary(binary);
  module.setFeatures(SIMD128 | BulkMemory | BulkMemoryOpt | SignExt | NontrappingFPToInt | MutableGlobals);
  binaryen.setDebugInfo(process.argv.includes('--profile'));
  binaryen.setOptimizeLevel(3);
  binaryen.setShrinkLevel(0);
  binaryen.setAlwaysInlineMaxSize(120);
  binaryen.setPassArgument('no-inline', '*#grow');
  module.runPasses(['no-inline']);
  module.optimize();
  module.optimize();
  return Buffer.from(module.emitBinary());
}
