/** Another user's link leads only to what that user could read. Only root can make such a link. */

import { execFileSync } from 'node:child_process';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { open } from '../../src/index.js';
import { logidx, PATIENCE } from '../support/cli.js';
import { allRaw, scratch } from '../support/scratch.js';

const NOBODY = 65_534;

async function world(files) {
  const folder = scratch({ 'logs/own.log': 'own\n', ...files });
  fs.chmodSync(folder, 0o755);
  const at = (name) => join(folder, name);
  const link = (name, target, owner = NOBODY) => {
    fs.symlinkSync(target, at('next'));
    fs.lchownSync(at('next'), owner, owner);
    fs.renameSync(at('next'), at(name));
  };
  return { folder, at, link, store: await open(at('.logidx')), mode: (name, mode) => fs.chmodSync(at(name), mode) };
}

const skipped = (notices) =>
  notices.filter(({ message }) => message.includes('link whose owner')).map(({ name }) => name);

describe.runIf(process.geteuid?.() === 0)('as root', () => {
  test('links to files, to folders and to links are followed as far as their owners may go', async () => {
    const names = ['secret', 'shut/inside', 'open/public', 'open/private', 'group', 'theirs', 'pods/0.log'];
    const { folder, at, link, mode, store } = await world(Object.fromEntries(names.map((name) => [name, `${name}\n`])));
    for (const name of ['secret', 'open/private', 'theirs', 'pods/0.log']) mode(name, 0o600);
    mode('shut', 0o700);
    mode('group', 0o640);
    fs.chownSync(at('group'), 0, Number(execFileSync('id', ['-g', String(NOBODY)])));
    fs.chownSync(at('theirs'), NOBODY, 0);
    link('by-root', at('secret'), 0);
    link('by-nobody', 'secret');
    const refused = {
      'file.log': at('secret'),
      folder: '../shut',
      'parent.log': '../shut/inside',
      'through-root.log': '../by-root',
      'up.log': '../shut/../secret',
    };
    for (const [name, target] of Object.entries({
      ...refused,
      open: '../open',
      group: '../group',
      theirs: '../theirs',
    }))
      link(`logs/${name}`, target);
    link('logs/through-nobody.log', '../by-nobody', 0);
    link('logs/container.log', at('pods/0.log'), 0);

    const { notices } = await store.ingest(at('logs'));
    expect(await allRaw(store)).toEqual(['group', 'open/public', 'own', 'pods/0.log', 'theirs']);
    expect(skipped(notices).sort()).toEqual(
      [...Object.keys(refused), 'open/private', 'through-nobody.log'].map((name) => at(`logs/${name}`)).sort(),
    );
    const { status, stdout } = logidx(folder, ['ingest', 'logs', '--dry-run']);
    expect(status).toBe(0);
    expect(stdout).not.toMatch(/Z (secret|shut|open\/private)/);

    await store.ingest(at('logs/file.log'));
    expect(await allRaw(store)).toContain('secret');
  });

  test.runIf(process.platform === 'linux')(
    "a folder named through /proc, as a container's is, has the same rule",
    async () => {
      const { at, link, mode, store } = await world({ secret: 'secret\n', public: 'public\n' });
      mode('secret', 0o600);
      for (const name of ['secret', 'public']) link(`logs/${name}.log`, `../${name}`);
      const descriptor = fs.openSync(at('logs'), 'r');
      onTestFinished(() => fs.closeSync(descriptor));
      for (const root of [`/dev/fd/${descriptor}`, `/proc/self/root${at('logs')}`]) {
        expect(skipped((await store.ingest(root)).notices)).toEqual([`${root}/secret.log`]);
        expect(await allRaw(store)).toEqual(['own', 'public']);
      }
    },
  );

  test.each(['logs', 'logs/own.log'])('a link that replaces a file is refused while following %s', async (root) => {
    const { at, link, mode, store } = await world({ secret: 'secret\n' });
    mode('secret', 0o600);
    const stop = new AbortController();
    const notices = [];
    const follower = store.ingest(at(root), { follow: true, signal: stop.signal, onNotice: (it) => notices.push(it) });
    onTestFinished(() => stop.abort());
    await expect.poll(() => allRaw(store), PATIENCE).toEqual(['own']);
    link('logs/own.log', at('secret'));
    await expect.poll(() => skipped(notices), PATIENCE).toEqual([at('logs/own.log')]);
    stop.abort();
    await follower;
    expect(await allRaw(store)).toEqual(['own']);
  });

  test('a rotated file is not read through a link, nor beside the target of one, if it is private', async () => {
    const { at, link, mode, store } = await world({ 'far/app.log': 'app\n' });
    link('logs/far.log', '../far/app.log');
    fs.renameSync(at('logs/own.log'), at('own.log'));
    const roots = [at('logs'), at('own.log')];
    await store.ingest(roots);
    for (const [name, text] of Object.entries({ secret: 'own\nsecret\n', 'far/app.log.1': 'app\nsecret\n' })) {
      fs.writeFileSync(at(name), text);
      mode(name, 0o600);
    }
    link('own.log.1', 'secret');
    for (const name of ['own.log', 'far/app.log']) fs.truncateSync(at(name));
    const { notices } = await store.ingest(roots);
    expect(await allRaw(store)).toEqual(['app', 'own']);
    expect(skipped(notices).sort()).toEqual([at('far/app.log.1'), at('own.log.1')]);
  });
});
