import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { follow } from '../../../src/search/follow.js';
import { readSnapshot } from '../../../src/store/snapshot.js';
import { PATIENCE } from '../../support/cli.js';
import { memoryStore } from '../../support/memory-store.js';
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
    for await (const page of follow(store.search('app', { signal: stop.signal }), undefined))
      seen.push(...page.rows().map((row) => row.get('_raw')));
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
