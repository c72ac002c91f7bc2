import { readdirSync, readFileSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { compileKernel } from '../../build/kernel.mjs';
import { syncFolder } from '../../build/output.mjs';
import { PROGRAMS } from '../../build/programs.mjs';
import { ROOT } from '../support/cli.js';
import { scratch } from '../support/scratch.js';

test('a kernel is compiled again only when a file that it imports, or an option, changes', async () => {
  const folder = scratch({
    'kernel/answer.ts': "import { N } from '../constants';\nexport function answer(): i32 { return N; }",
    'constants.ts': 'export const N = 1;',
  });
  const compiles = (options = {}) => compileKernel(join(folder, 'kernel/answer.ts'), options);
  const answer = () => {
    const [, base64] = /'(.+)';/.exec(readFileSync(join(folder, 'answer-binary.ts'), 'utf8'));
    return new WebAssembly.Instance(new WebAssembly.Module(Buffer.from(base64, 'base64'))).exports.answer();
  };
  expect([await compiles(), await compiles(), answer()]).toEqual([true, false, 1]);
  writeFileSync(join(folder, 'constants.ts'), 'export const N = 2;');
  expect([await compiles(), await compiles(), answer()]).toEqual([true, false, 2]);
  expect(await compiles({ keepNames: true })).toBe(true);
});

test('a build removes the files of an earlier one, and does not touch those that are unchanged', () => {
  const folder = scratch({ same: 'a', changed: 'b', stale: 'c', 'x.cache': 'd' });
  utimesSync(join(folder, 'same'), 0, 0);
  const files = ['same', 'changed', 'new'].map((name) => ({ path: join(folder, name), text: 'a' }));
  syncFolder(folder, files, /\.cache$/);
  expect(readdirSync(folder).toSorted()).toEqual(['changed', 'new', 'same', 'x.cache']);
  expect(readFileSync(join(folder, 'changed'), 'utf8')).toBe('a');
  expect(statSync(join(folder, 'same')).mtimeMs).toBe(0);
});

test('every worker script that the source names is built, and none is built in vain', () => {
  const sources = readdirSync(join(ROOT, 'src'), { recursive: true }).filter((name) => /\.tsx?$/.test(name));
  const text = sources.map((name) => readFileSync(join(ROOT, 'src', name), 'utf8')).join('');
  const named = new Set(Array.from(text.matchAll(/'([\w-]+)\.cjs'/g), ([, name]) => name));
  expect([...named].sort()).toEqual(Object.keys(PROGRAMS).sort());
});
