import { execFileSync } from 'node:child_process';
import { readdirSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { logidx } from '../support/cli.js';
import { asText, logLines, scratch } from '../support/scratch.js';

const OWNER = 4321;
const LINES = logLines('app', 0, 3);

function anotherUsersStore() {
  const folder = scratch({ 'app.log': asText(LINES), 'new.log': asText(logLines('new', 3, 3)) });
  const run = (...args) => logidx(folder, args, { timeout: 30_000 });
  run('ingest', 'app.log');
  run('token', 'add', 'first', '--can', 'search');
  const store = join(folder, '.logidx');
  execFileSync('chown', ['-R', `${OWNER}`, store]);
  const contents = () =>
    readdirSync(store, { recursive: true }).map((name) => {
      const stats = statSync(join(store, name));
      return [name, stats.uid, stats.isFile() && stats.mtimeMs];
    });
  return { store, run, contents };
}

describe.runIf(process.geteuid?.() === 0)("root, in another user's store,", () => {
  test('is refused every write, and told whom to run as', () => {
    const { run, contents } = anotherUsersStore();
    expect(run('export', '*', '--output', 'events.tar').status).toBe(0);
    const before = contents();
    for (const args of [
      ['ingest', 'new.log'],
      ['ingest', 'new.log', '--index', 'other'],
      ['import', 'events.tar', '--index', 'other'],
      ['maintain'],
      ['freeze', '--before', 'now'],
      ['delete', 'n=1', '--yes'],
      ['forget', 'app.log', '--yes'],
      ['fsck', '--repair'],
      ['search', '* | outputlookup all'],
      ['token', 'add', 'second', '--can', 'search'],
      ['token', 'revoke', 'first'],
      ['serve', '--port', '0'],
    ]) {
      const refusal = { status: 2, stderr: expect.stringContaining(`sudo -u '#${OWNER}'`) };
      expect(run(...args), args.join(' ')).toMatchObject(refusal);
      expect(contents(), args.join(' ')).toEqual(before);
    }
  });

  test('does not mend its marker', () => {
    const { store, run, contents } = anotherUsersStore();
    rmSync(join(store, 'store.json'));
    const before = contents();
    const { stdout, stderr } = run('fsck', '--repair');
    expect(stdout + stderr).toContain(`sudo -u '#${OWNER}'`);
    expect(contents()).toEqual(before);
  });

  test('may still read', () => {
    const { run, contents } = anotherUsersStore();
    const before = contents();
    expect(run('search', '*', '--oldest-first').stdout).toBe(asText(LINES));
    for (const args of [['fsck'], ['buckets'], ['sources'], ['maintain', '--dry-run'], ['token', 'list']])
      expect(run(...args).status, args.join(' ')).toBe(0);
    expect(contents()).toEqual(before);
  });
});
