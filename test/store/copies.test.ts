import {
  cpSync,
  existsSync,
  linkSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { deleteEvents } from '../../src/admin/delete.js';
import { findSources, forget } from '../../src/admin/forget.js';
import { freeze, maintain } from '../../src/admin/maintenance.js';
import { Selection } from '../../src/admin/selection.js';
import { thaw } from '../../src/admin/thaw.js';
import { open } from '../../src/index.js';
import { readSnapshot } from '../../src/store/catalog/snapshot.js';
import { fsck } from '../../src/store/repair/fsck.js';
import { ALL, filesHolding, filesUnder, threeDays } from '../support/life-cycle.js';
import { allRaw } from '../support/scratch.js';

const strictly = { onFailure: (error) => expect.fail(error.message) };
const MARCH_15 = Date.UTC(2026, 2, 15) * 1000;
const folderAt = async (path) => (await open(path)).folder;
const remove = async (store, query) => deleteEvents(store, await Selection.of({ store }, { query }));
const copy = (from, to) => cpSync(from, to, { recursive: true, preserveTimestamps: true });
const contentsOf = (paths) => paths.map((path) => existsSync(path) && readFileSync(path, 'hex'));

/** A store with a frozen bucket and a cold one in `outside`, and a warm one. */
async function spreadStore({ isListed = true } = {}) {
  const commands = await threeDays('max_warm_size = "8KB"\ncold_path = "OUTSIDE"');
  const { folder, store } = commands;
  const outside = join(folder, 'outside');
  const settings = join(store, 'logidx.toml');
  writeFileSync(settings, readFileSync(settings, 'utf8').replace('OUTSIDE', outside));
  vi.stubEnv('XDG_STATE_HOME', join(folder, isListed ? '.state' : 'logs/day0.log'));
  onTestFinished(vi.unstubAllEnvs);
  await freeze(await folderAt(store), MARCH_15, outside, strictly);
  await maintain(await folderAt(store), strictly);
  return { ...commands, outside };
}

async function expectCopy(path, outside, query = 'n=7 OR n=86407') {
  const files = filesUnder(outside);
  const before = contentsOf(files);
  const { events, leftovers } = await remove(await folderAt(path), query);
  expect([events, leftovers]).toEqual([2, [expect.stringContaining("leaves the original's files")]]);
  expect(contentsOf(files)).toEqual(before);
}

async function expectOwner(path, outside) {
  expect(await remove(await folderAt(path), 'n=177 OR n=86577')).toMatchObject({ events: 2, leftovers: [] });
  for (const text of ['line n=177', 'line n=86577']) expect(filesHolding(join(outside, 'main'), text)).toEqual([]);
}

const withSettings =
  (more) =>
  (store, { outside }) => {
    writeFileSync(
      join(store.path, 'logidx.toml'),
      `[index.main]\ncold_path = "${outside}"\nfrozen_path = "${outside}"\n${more}`,
    );
    return maintain(store, strictly);
  };

test.each(
  Object.entries({
    thaw: (store) => thaw(store, { query: '*' }, strictly),
    delete: (store) => remove(store, '*'),
    forget: async (store, { folder }) => {
      const names = [join(folder, 'logs')];
      await forget(store, names, await findSources(store, names));
    },
    'freeze and thaw': async (store, { outside }) => {
      for (let round = 0; round < 2; round++) {
        await freeze(store, Number.POSITIVE_INFINITY, outside, strictly);
        await thaw(store, { query: '*' }, strictly);
      }
    },
    freezing: withSettings('frozen_after = "1d"'),
    retention: withSettings('frozen_after = "1d"\ndelete_instead_of_freezing = true'),
    repair: (store) => {
      for (const { folder } of readSnapshot(store)) rmSync(join(folder, 'bloom'));
      return fsck(store, { repair: true, onFinding: ({ isRepaired }) => expect(isRepaired).toBe(true) });
    },
  }),
)("%s in a copy touches none of the original's files", async (_name, work) => {
  const original = await spreadStore();
  const { folder, store, outside } = original;
  copy(store, join(folder, 'copy'));
  // The original may since have frozen a bucket that the copy has warm.
  const [warm] = readSnapshot(await folderAt(store)).filter(({ bucket }) => bucket.state === 'warm');
  writeFileSync(join(outside, `main/${warm.bucket.id}.tar`), "the original's");
  const files = filesUnder(outside);
  const stamps = () => files.map((path) => statSync(path).ino);
  const before = [contentsOf(files), stamps()];
  const copied = await folderAt(join(folder, 'copy'));
  await work(copied, original);
  expect([contentsOf(files), stamps()]).toEqual(before);
  await fsck(copied, { onFinding: ({ problem }) => expect.fail(problem) });
});

test('a copy and its original can freeze the same bucket to one folder, and each removes only its own', async () => {
  const { folder, store, run, ok, found } = await threeDays();
  copy(store, join(folder, 'copy'));
  const freezing = ['freeze', '--before', 'now', '--to', 'shelf'];
  expect(run('--data', 'copy', ...freezing).stderr).toMatch(
    /is a copy of another, so its buckets went to .*shelf\/copy-/,
  );
  ok(...freezing);
  ok('thaw', '*');
  expect(run('--data', 'copy', 'delete', 'n=177', '--yes')).toMatchObject({ status: 0, stderr: '' });
  expect(filesHolding(join(folder, 'shelf'), 'line n=177')).toEqual([]);
  ok('--data', 'copy', 'thaw', '*');
  expect([found(), found('*', '--data', 'copy').length]).toEqual([ALL, 599]);
});

test('a copy says where text remains, even after a thaw, until it adopts the files', async () => {
  const { folder, store, outside, run, ok } = await spreadStore();
  copy(store, join(folder, 'copy'));
  ok('--data', 'copy', 'thaw', '*');
  expect(run('--data', 'copy', 'delete', 'n=177', '--yes').stderr).toMatch(
    /text may remain.*outside\/main\/.*\.tar.*original/,
  );
  expect(run('--data', 'copy', 'adopt', '--yes')).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('is still at'),
  });
  rmSync(store, { recursive: true });
  await expectCopy(join(folder, 'copy'), outside);
  ok('--data', 'copy', 'adopt', '--yes');
  expect(filesHolding(outside, 'line n=177')).toEqual([]);
  expect(await allRaw(await open(join(folder, 'copy')))).toHaveLength(597);
});

test('a copy that is made of hard links has a catalog of its own', async () => {
  const { folder, store, outside } = await spreadStore();
  for (const path of filesUnder(store)) {
    const twin = path.replace(store, join(folder, 'copy'));
    mkdirSync(dirname(twin), { recursive: true });
    linkSync(path, twin);
  }
  await expectCopy(join(folder, 'copy'), outside);
  await expectOwner(store, outside);
  expect((await Selection.of({ store: await folderAt(store) }, { query: '*' })).count).toBe(598);
});

test("a copy's link to the cold disk does not make that disk its own", async () => {
  const { folder, store } = await threeDays('cold_after = "1d"');
  const outside = join(folder, 'outside');
  mkdirSync(outside);
  symlinkSync(outside, join(store, 'cold'));
  vi.stubEnv('XDG_STATE_HOME', join(folder, '.state'));
  onTestFinished(vi.unstubAllEnvs);
  await maintain(await folderAt(store), strictly);
  copy(store, join(folder, 'copy'));
  await expectCopy(join(folder, 'copy'), outside);
});

test('a renamed store owns its files, and a backup that takes its old name does not', async () => {
  const { folder, store, outside } = await spreadStore();
  mkdirSync(join(folder, 'far/away'), { recursive: true });
  renameSync(store, join(folder, 'far/away/moved'));
  copy(join(folder, 'far/away/moved'), store);
  await expectCopy(store, outside);
  copy(store, join(folder, 'copy-of-copy'));
  await expectCopy(join(folder, 'copy-of-copy'), outside, 'n=8 OR n=86408');
  await expectOwner(join(folder, 'far/away/moved'), outside);
});

test('once the original is gone, one copy takes its place, and no other', async () => {
  const { folder, store, outside } = await spreadStore();
  for (const name of ['first', 'second']) copy(store, join(folder, name));
  rmSync(store, { recursive: true });
  await maintain(await folderAt(join(folder, 'first')), strictly);
  await expectCopy(join(folder, 'second'), outside);
  await expectOwner(join(folder, 'first'), outside);
});

test('on a machine that never had the original, a copy stays one', async () => {
  const { folder, store, outside } = await spreadStore({ isListed: false });
  copy(store, join(folder, 'restored'));
  rmSync(store, { recursive: true });
  await expectCopy(join(folder, 'restored'), outside);
});

describe.runIf(statSync(import.meta.filename).birthtimeMs > 0)('without its identity', () => {
  test('a store is told from its copy by the age of its folder', async () => {
    const { folder, store, outside } = await spreadStore();
    rmSync(join(store, 'identity.json'));
    cpSync(store, join(folder, 'copy'), { recursive: true });
    await expectCopy(join(folder, 'copy'), outside);
    renameSync(store, join(folder, 'moved'));
    await expectOwner(join(folder, 'moved'), outside);
  });
});

describe.runIf(existsSync('/dev/shm') && statSync('/dev/shm').dev !== statSync(tmpdir()).dev)(
  'between file systems',
  () => {
    const elsewhere = () => {
      const path = mkdtempSync('/dev/shm/logidx-test-');
      onTestFinished(() => rmSync(path, { recursive: true }));
      return path;
    };
    const move = (from, to) => {
      copy(from, to);
      rmSync(from, { recursive: true });
    };

    test('a moved store owns its files, there and back', async () => {
      const { store, outside } = await spreadStore();
      const moved = join(elsewhere(), 'moved');
      move(store, moved);
      await maintain(await folderAt(moved), strictly);
      move(moved, store);
      await expectOwner(store, outside);
    });

    test('a moved store owns its files when a link to it takes its place', async () => {
      const { store, outside } = await spreadStore();
      const moved = join(elsewhere(), 'moved');
      move(store, moved);
      symlinkSync(moved, store);
      await expectOwner(store, outside);
    });

    test('a copy is still one when the original has been renamed', async () => {
      const { folder, store, outside } = await spreadStore();
      const other = elsewhere();
      move(store, join(other, 'moved'));
      await maintain(await folderAt(join(other, 'moved')), strictly);
      copy(join(other, 'moved'), join(folder, 'copy'));
      renameSync(join(other, 'moved'), join(other, 'renamed'));
      await expectCopy(join(folder, 'copy'), outside);
    });
  },
);
