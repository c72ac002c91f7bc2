// Compiles each file of src/ to a plain module, which the tests import in its place. Vitest's own loader would compile
// them again in each worker, and make every use of an import a getter, which slows the engine by a fifth.

import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';

const root = join(import.meta.dirname, '..');
/** It is beside src/, so that relative paths out of it still hold. */
export const TEST_MODULES = join(root, '.modules');

export async function setup() {
  rmSync(TEST_MODULES, { recursive: true, force: true });
  await build({
    absWorkingDir: root,
    entryPoints: ['src/**/*.ts', 'src/**/*.tsx'],
    outbase: 'src',
    outdir: TEST_MODULES,
    format: 'esm',
    platform: 'node',
    supported: { 'import-attributes': true },
    target: 'node20.19',
    sourcemap: true,
    logLevel: 'warning',
  });
}
