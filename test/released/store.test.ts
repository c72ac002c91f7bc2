import { appendFileSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { disk } from '../../src/base/file-system.js';
import { bucketsIn, readSnapshot } from '../../src/store/catalog/snapshot.js';
import { STORE_FORMAT, StoreFolder } from '../../src/store/store-folder.js';
import { startServer } from '../server/support.js';
import { jsonLines, logidx } from '../support/cli.js';
import { EVERY_FIELD, LOGS, POSTED } from './content.mjs';
import { FIXTURES, unpack } from './support.js';

async function opened(fixture) {
  const cwd = await unpack(fixture, LOGS);
  const run = (...args) => logidx(cwd, args, { env: { LOGIDX_DATA: 'store' } });
  const output = (...args) => {
    const { status, stdout, stderr } = run(...args);
    expect(status, stderr).toBe(0);
    return stdout;
  };
  const rows = (...args) => jsonLines(output(...args, '--format', 'json'));
  const events = jsonLines(readFileSync(join(cwd, 'events.jsonl'), 'utf8'));
  return { cwd, run, output, rows, events };
}

test('the present format has a fixture', () => {
  expect(FIXTURES).toContain(`format-${STORE_FORMAT}.tar.gz`);
});

describe.each(FIXTURES)('%s', (fixture) => {
  test('is sound, and gives back every event from buckets in each state', async () => {
    const { run, output, rows, events } = await opened(fixture);
    output('fsck');
    expect(new Set(rows('buckets').map(({ state }) => state))).toEqual(new Set(['hot', 'warm', 'cold', 'frozen']));
    expect(run('search', 'café').stderr).toMatch(/frozen buckets? may hold this/);
    output('thaw', '*');
    expect(rows('search', EVERY_FIELD)).toEqual(events);

    const texts = [
      ...Object.values(LOGS)
        .join('')
        .split(/\n(?!\t)/),
      ...POSTED.map(({ event }) => event),
    ];
    expect(events.map(({ _raw }) => _raw).sort()).toEqual(texts.filter(Boolean).sort());
  });

  test('finds each kind of key', async () => {
    const { output, rows } = await opened(fixture);
    output('thaw', '*');
    const counts = {
      'user=bob': 70,
      café: 1500,
      '10.0.3.199': 9,
      '5eed00001eef': 1,
      [`${'k'.repeat(140)}103`]: 1,
      'region::eu': 2,
      'host=web1 source=*app.log': 2000,
      'order=1999': 1,
      'earliest=2026-03-04T23:00:00 latest=2026-03-04T23:01:00': 60,
      '* | lookup teams.csv user | search team=payments': 70,
    };
    for (const [search, count] of Object.entries(counts))
      expect(Number(rows('search', `${search} | stats count`)[0].count), search).toBe(count);
  });

  test('knows how far its logs were read, and takes more', async () => {
    const { cwd, output, rows, events } = await opened(fixture);
    output('thaw', '*');
    appendFileSync(join(cwd, 'logs/app.log'), '2026-03-20T00:00:00.000Z INFO one more\n');
    output('ingest', 'logs');
    expect(rows('search', '* | table _raw').map(({ _raw }) => _raw)).toEqual([
      '2026-03-20T00:00:00.000Z INFO one more',
      ...events.map(({ _raw }) => _raw),
    ]);
  });

  test('is served, with its token and its hot bucket', async () => {
    const { cwd } = await opened(fixture);
    const server = await startServer({ cwd, args: ['--data', 'store'] });
    await server.post([{ event: 'sold more', index: 'shop' }]);
    const found = await server.results('index=shop sold', { token: readFileSync(join(cwd, 'token'), 'utf8') });
    expect(found.map(({ _raw }) => _raw)).toEqual(['sold more', 'sold two', 'sold one']);
  });

  test('has an export that can be imported', async () => {
    const { output, rows, events } = await opened(fixture);
    output('--data', 'other', 'import', 'ticket.tar');
    expect(rows('--data', 'other', 'search', EVERY_FIELD)).toEqual(events.filter(({ _raw }) => _raw.includes('bob')));
  });
});

test.each(FIXTURES.slice(1))('%s has joined buckets in manifests, which are sound and can change', async (fixture) => {
  const { cwd, output, rows, events } = await opened(fixture);
  const store = new StoreFolder(disk, join(cwd, 'large'));
  expect(readSnapshot(store).some(({ manifest }) => manifest?.level > 1)).toBe(true);
  expect((await bucketsIn(disk, readSnapshot(store))).some(({ bucket }) => bucket.parts)).toBe(true);
  const texts = (query) => rows('--data', 'large', 'search', query).map(({ _raw }) => _raw);
  const all = events.filter(({ index }) => index === 'main').map(({ _raw }) => _raw);
  output('--data', 'large', 'fsck');
  expect(texts('*')).toEqual(all);
  expect(texts('5eed00001eef')).toEqual(all.filter((text) => text.includes('5eed00001eef')));
  output('--data', 'large', 'delete', 'bob', '--yes');
  expect(texts('*')).toEqual(all.filter((text) => !text.includes('bob')));
});

test('format 1 is indexed by the present rules after a repair, with the same events', async () => {
  const { run, output, rows, events } = await opened('format-1.tar.gz');
  const before = run('search', 'absentword');
  expect([before.status, before.stderr]).toEqual([1, expect.stringContaining('fsck --repair')]);
  expect(output('fsck')).toMatch(/^outdated: .*no damage\.\n$/s);
  expect(output('explain', 'error')).toContain('An earlier release indexed');
  const states = () => rows('buckets').map(({ state, events }) => `${state} ${events}`);
  const kept = states();
  expect(output('fsck', '--repair')).toMatch(/^upgraded: .*no damage\.\n$/s);
  expect(output('fsck')).toMatch(/^Checked \d+ buckets: no damage/);
  expect(states().sort()).toEqual(kept.sort());
  expect(run('search', 'absentword').stderr).not.toContain('fsck');
  output('thaw', '*');
  expect(rows('search', EVERY_FIELD)).toEqual(events);
});
