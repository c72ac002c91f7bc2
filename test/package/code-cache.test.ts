import { spawnSync } from 'node:child_process';
import { chownSync, cpSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { environment, ROOT } from '../support/cli.js';
import { scratch } from '../support/scratch.js';

/** A copy of the command that no run has cached yet. */
function freshCopy() {
  const folder = scratch();
  for (const name of ['bin', 'dist', 'package.json'])
    cpSync(join(ROOT, name), join(folder, name), { recursive: true, filter: (path) => !/(\.cache|types)$/.test(path) });
  const dist = join(folder, 'dist');
  const cache = () => join(dist, readdirSync(dist).find((name) => /^search\.pack\..*cache$/.test(name)) ?? 'none');
  return {
    dist,
    cache,
    /** Runs a search, and tells whether that wrote a new cache. */
    renews(query = '| makeresults | eval n=1+1 | table n', nodeFlags = []) {
      const before = statSync(cache(), { throwIfNoEntry: false })?.ino;
      const args = [...nodeFlags, 'bin/logidx.cjs', 'search', query];
      // Source maps, which these can turn on, bypass the cache.
      const env = environment({ NODE_OPTIONS: '', LOGIDX_DEBUG: '' });
      const ran = spawnSync(process.execPath, args, { cwd: folder, env, encoding: 'utf8' });
      expect(ran).toMatchObject({ status: 0, stdout: 'n\n2\n' });
      return statSync(cache()).ino !== before;
    },
  };
}

test('the first run of each kind adds to the code cache, and later ones only read it', () => {
  const { renews } = freshCopy();
  const other = '| makeresults count=2 | stats count as n';
  expect([renews(), renews(), renews(other), renews(other), renews()]).toEqual([true, false, true, false, false]);
});

test('a cache is replaced if it is damaged, or was made for other code or other flags', () => {
  const { dist, cache, renews } = freshCopy();
  const change = (path, edit) => writeFileSync(path, edit(readFileSync(path)));
  renews();
  change(cache(), (bytes) => bytes.fill(0xff, 5000, 9000));
  expect(renews()).toBe(true);
  change(cache(), (bytes) => bytes.subarray(0, 2));
  expect(renews()).toBe(true);
  // V8 itself compares only the source's length.
  change(join(dist, 'search.pack'), (bytes) => bytes.toString().replace('Indexes logs', 'Indexes LOGS'));
  expect(renews()).toBe(true);
  expect(renews(undefined, ['--no-opt'])).toBe(true);
});

test.runIf(process.getuid?.() === 0)("root does not run another user's cache", () => {
  const { cache, renews } = freshCopy();
  renews();
  chownSync(cache(), 65534, 65534);
  expect(renews()).toBe(true);
});
