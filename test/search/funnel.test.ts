import { cpSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { open } from '../../src/index.js';
import { logidx } from '../support/cli.js';
import { storeOf } from '../support/memory-store.js';
import { asText, collect, logLines, scratch } from '../support/scratch.js';

async function statsOf(store, query, options) {
  const search = store.search(query, options);
  await collect(search);
  return search.stats;
}

async function onDisk(files, bucketBytes) {
  const folder = scratch(files);
  const store = await open(join(folder, '.logidx'));
  await store.ingest(folder, { tuning: { bucketBytes, sliceBytes: 1000 } });
  return { folder, store };
}

test('each stage skips what it can', async () => {
  const store = await storeOf(['a b', 'a', 'a', 'c', 'a', 'b', 'a b', 'c'], { perBucket: 2, sliceBytes: 1 });
  expect(await statsOf(store, 'a b earliest=2 latest=9')).toMatchObject({
    buckets: { total: 4, skippedByTime: 1, skippedByFilter: 1, skippedByLexicon: 1, searched: 1 },
    slices: { total: 8, inflated: 1 },
    events: { total: 8, examined: 1, matched: 1 },
  });
  expect((await statsOf(store, 'a b', { scan: true })).buckets.searched).toBe(4);
  expect((await statsOf(store, 'a | head 1')).buckets).toMatchObject({ searched: 1, notNeeded: 3 });
});

test.each(['a | stats count', 'a NOT b host=web1 | timechart span=1d count', '* | stats count'])(
  '%s inflates nothing',
  async (query) => {
    const store = await storeOf(['a b', 'a', 'a', 'c'], { perBucket: 2 });
    expect((await statsOf(store, query)).slices.inflated).toBe(0);
    expect(await collect(store.search(query))).toEqual(await collect(store.search(query, { scan: true })));
  },
);

test('workers, and matches that wait on disk, change no result', async () => {
  const files = Object.fromEntries(['a', 'b', 'c'].map((name) => [`${name}.log`, asText(logLines(name, 0, 300))]));
  const { store } = await onDisk(files, 7000);
  const queries = [
    'line',
    'line | eval m=n%7 | where m>2 | table n m source',
    '* | stats avg(n) list(n) latest(source) p90(n) by source',
    '* | timechart span=1m dc(n)',
  ];
  for (const query of queries) {
    const expected = await collect(store.search(query, { tuning: { workers: 0 } }));
    expect(expected.length).toBeGreaterThan(2);
    expect(await collect(store.search(query, { tuning: { workers: 2, maxWaitingBytes: 1 } })), query).toEqual(expected);
  }
  const latest = (oldestFirst) => collect(store.search('* | stats latest(source) earliest(source)', { oldestFirst }));
  expect(await latest(true)).toEqual(await latest(false));
});

test('an abort ends the iteration with its reason', async () => {
  const { store } = await onDisk({ 'a.log': asText(logLines('a', 0, 900)) }, 5000);
  const stop = new AbortController();
  const read = async () => {
    for await (const _event of store.search('*', { signal: stop.signal })) stop.abort(new Error('enough'));
  };
  await expect(read()).rejects.toThrow('enough');
});

const DAMAGES = {
  deleted: (path) => rmSync(path),
  zeroed: (path) => writeFileSync(path, Buffer.alloc(readFileSync(path).length)),
  'cut short': (path) => writeFileSync(path, readFileSync(path).subarray(0, 10)),
  "replaced by another bucket's": (path, other) => cpSync(other, path),
};

test.each(Object.keys(DAMAGES))(
  'with a filter or tsidx %s, the answer is right and the damage is named',
  async (damage) => {
    const lines = logLines('a', 0, 200);
    const { store } = await onDisk({ 'a.log': asText(lines) }, 5000);
    const [first, second] = await store.buckets();
    for (const name of ['bloom', 'tsidx']) {
      DAMAGES[damage](join(first.path, name), join(second.path, name));
      const search = store.search('n=7');
      expect(await collect(search)).toMatchObject([{ _raw: lines[7] }]);
      expect(search.warnings.join()).toContain(join(first.path, name));
    }
  },
);

test('with a damaged journal, the rest is given and the answer is called incomplete', async () => {
  const { folder, store } = await onDisk({ 'a.log': asText(logLines('a', 0, 200)) }, 5000);
  const journal = join((await store.buckets())[0].path, 'journal');
  const bytes = readFileSync(journal);
  writeFileSync(journal, bytes.with(100, bytes[100] ^ 1));

  await expect(collect(store.search('*'))).rejects.toMatchObject({ code: 'INCOMPLETE' });
  const { status, stdout, stderr } = logidx(folder, ['search', '*', '--stats', 'json']);
  expect(status).toBe(2);
  expect(stdout.split('\n').length).toBeGreaterThan(170);
  expect(stderr).toContain(`The answer is incomplete: ${journal} is damaged`);
  expect(JSON.parse(stderr.trimEnd().split('\n').at(-1)).buckets.unavailable).toBe(1);
});
