// Compiles the kernel, bundles the code into dist/, and writes the library's type declarations.

import { execFileSync } from 'node:child_process';
import { rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import asc from 'assemblyscript/asc';
import { build } from 'esbuild';

process.chdir(import.meta.dirname);

async function compileKernel() {
  let binary;
  const flags = ['-O3', '--enable', 'simd', '--runtime', 'stub', '--noAssert', '--use', 'abort='];
  const { error, stderr } = await asc.main(['src/terms/kernel/index.ts', '--outFile', 'kernel.wasm', ...flags], {
    writeFile(_name, contents) {
      binary = Buffer.from(contents);
    },
  });
  if (error) throw new Error(`The kernel does not compile.\n${stderr}`);
  writeFileSync(
    'src/terms/kernel-binary.ts',
    `// Written by build.mjs from kernel/.\nexport const KERNEL_BASE64: string = '${binary.toString('base64')}';\n`,
  );
}

await compileKernel();
