import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { MAX_BUILD_BYTES } from '../../../src/bucket/bucket.js';
import { SearchRun } from '../../../src/search/search-run.js';
import { readSnapshot } from '../../../src/store/catalog/snapshot.js';
import { MergePlanner } from '../../../src/store/maintenance/merge-plan.js';
import { PATIENCE } from '../../support/cli.js';
import { memoryStore, storeOf } from '../../support/memory-store.js';
import { allRaw, asText, logLines, scratch } from '../../support/scratch.js';

test('many small ingests leave about as few buckets as one large one', async () => {
  const logs = scratch();
  const [many, one] = [memoryStore(), memoryStore()];
  for (let i = 0; i < 200; i++) {
    appendFileSync(join(logs, `${i % 3}.log`), asText(logLines('app', i * 80, 80)));
    await many.ingest(logs);
  }
  await one.ingest(logs);
  expect(await allRaw(many)).toEqual(logLines('app', 0, 16_000));
  expect(readSnapshot(many.folder).length).toBeLessThanOrEqual(readSnapshot(one.folder).length + 4);
});

test('a follower gets each event once, although old and new ones are merged', async () => {
  const logs = scratch();
  const store = memoryStore();
  const add = (i) => {
    appendFileSync(join(logs, 'app.log'), asText(logLines('app', i * 2, 2)));
    return store.ingest(logs);
  };
  await add(0);
  const stop = new AbortController();
  const seen = [];
  const following = (async () => {
    for await (const page of new SearchRun({ store: store.folder }, { query: 'app', follow: true }, stop.signal))
      seen.push(...(page.rows ?? []).map((row) => row.get('_raw')));
  })().catch(() => {});
  await expect.poll(() => seen.length, PATIENCE).toBe(2);
  for (let i = 1; i < 16; i++) {
    await add(i);
    if (i % 3 === 0) await expect.poll(() => seen.length, PATIENCE).toBeGreaterThanOrEqual(i * 2 + 2);
  }
  stop.abort();
  await following;
  expect(readSnapshot(store.folder).length).toBeLessThan(5);
  expect(seen).toEqual(logLines('app', 0, 32));
});

test('buckets that their terms have filled are not merged, since they would only be split again', async () => {
  const ids = (n) => Array.from({ length: 1000 }, (_, i) => `x${(n * 1000 + i).toString(36)}`).join(' ');
  const { folder } = await storeOf(
    Array.from({ length: 4000 }, (_, n) => ids(n)),
    { perBucket: 4000, bucketBytes: 2 ** 25 },
  );
  const [full] = readSnapshot(folder).map(({ bucket }) => bucket);
  expect(full.lexicon.buildBytes).toBeGreaterThanOrEqual(MAX_BUILD_BYTES);
  const large = { ...full, state: 'cold', arrived: 0, rawBytes: 2 ** 31, earliest: -2, latest: -1 };
  const groupsOf = (buildBytes) => {
    const small = [1, 2, 3, 4].map((arrived) => ({ ...full, arrived, rawBytes: 1e6, lexicon: { buildBytes } }));
    return new MergePlanner([large, ...small], true).groups().map(({ length }) => length);
  };
  const sizes = [full.lexicon.buildBytes, 0.4 * MAX_BUILD_BYTES, 0.1 * MAX_BUILD_BYTES];
  expect(sizes.map(groupsOf)).toEqual([[], [2, 2], [4]]);
});

test('an ingest that follows applies the settings each minute', async () => {
  const logs = scratch({ 'app.log': asText(logLines('app', 0, 10)) });
  const store = memoryStore();
  await store.ingest(logs);
  store.files.open('/store/logidx.toml', 'create').write(0, Buffer.from('[index.main]\ncold_after = "1d"'));
  vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval'] });
  onTestFinished(vi.useRealTimers);
  const stop = new AbortController();
  appendFileSync(join(logs, 'app.log'), asText(logLines('app', 10, 10)));
  const following = store.ingest(logs, { follow: true, signal: stop.signal });
  const states = () => readSnapshot(store.folder).map(({ bucket }) => bucket.state);
  await expect.poll(states, PATIENCE).toEqual(['warm', 'hot']);
  vi.advanceTimersByTime(60_000);
  await expect.poll(states, PATIENCE).toEqual(['cold', 'hot']);
  stop.abort();
  await following;
  expect(await allRaw(store)).toEqual(logLines('app', 0, 20));
});
