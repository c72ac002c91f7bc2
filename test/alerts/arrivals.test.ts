import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { disk } from '../../src/base/file-system.js';
import { LocalSearcher } from '../../src/search/transports/local.js';
import { StoreFolder } from '../../src/store/store-folder.js';
import { BuildPool } from '../../src/store/write/build-pool.js';
import { IndexWriter } from '../../src/store/write/index-writer.js';
import { logidx } from '../support/cli.js';
import { MemoryDisk } from '../support/memory-disk.js';
import { collect, scratch } from '../support/scratch.js';
import { shortOrSoak } from '../support/soak.js';

const STREAM = { sourceId: 's', source: 's', host: 'h', sourcetype: 'text' };

function reader(store) {
  let cursor = { since: 0 };
  const read = async (query, arrivals) => {
    const stream = new LocalSearcher({ store }).search({ query, arrivals });
    const rows = (await collect(stream)).flatMap(({ rows = [] }) => rows);
    return { rows, next: JSON.parse(JSON.stringify(stream.summary().arrivals)) };
  };
  return async () => {
    const [[counted], { rows, next }] = [(await read('event | stats count', cursor)).rows, await read('event', cursor)];
    cursor = next;
    expect(Number(counted.get('count'))).toBe(rows.length);
    return { cursor, texts: rows.map((row) => row.get('_raw')).sort() };
  };
}

async function add(writer, text) {
  writer.begin();
  writer.add(Buffer.from(text), 0, text.length, 1e6, 0, 1, STREAM);
  writer.end();
  await writer.flush();
}

test('a cursor gives each event once, through rolls, restarts and merges by two writers', {
  timeout: 300_000,
}, async () => {
  const step = fc.tuple(
    fc.constantFrom('add', 'add', 'add', 'roll', 'restart', 'restart', 'read', 'merge'),
    fc.constantFrom('a', 'b'),
  );
  const property = fc.asyncProperty(fc.array(step, { minLength: 40, maxLength: 50 }), async (steps) => {
    const folder = scratch();
    const store = new StoreFolder(disk, join(folder, '.logidx'));
    const pool = new BuildPool(disk);
    const open = (role) => IndexWriter.open(store, 'main', { role, pool });
    const writers = { a: await open('a'), b: await open('b') };
    const [take, unread] = [reader(store), []];
    for (const [i, [action, role]] of [...steps, ['read']].entries()) {
      if (action === 'add' && unread.push(`event ${i}`)) await add(writers[role], `event ${i}`);
      else if (action === 'roll') await writers[role].finish();
      else if (action === 'restart') writers[role] = await writers[role].release().then(() => open(role));
      else if (action === 'merge') expect(logidx(folder, ['maintain']).status).toBe(0);
      else expect((await take()).texts).toEqual(unread.splice(0).sort());
    }
    await Promise.all([writers.a.release(), writers.b.release(), pool.stop()]);
  });
  await fc.assert(property, { seed: Number(process.env.SEED ?? 20), numRuns: shortOrSoak(2, 40), endOnFailure: true });
});

test('a cursor forgets the writers that have long been idle', async () => {
  vi.useFakeTimers({ now: Date.now() - 3 * 86_400_000, toFake: ['Date'] });
  const store = new StoreFolder(new MemoryDisk(), '/store');
  const pool = new BuildPool(store.files);
  const ingest = async (text) => {
    const writer = await IndexWriter.open(store, 'main', { role: 'a', pool, bucketBytes: 4096 });
    await add(writer, text);
    await writer.finish().then(() => writer.release());
  };
  const take = reader(store);
  try {
    for (let i = 0; i < 201; i++) await ingest(`event ${i}`);
    expect((await take()).texts).toHaveLength(201);
  } finally {
    vi.useRealTimers();
  }
  await ingest('event new');
  expect(await take()).toMatchObject({
    texts: ['event new'],
    cursor: { indexes: { main: { writers: { length: 1 } } } },
  });
});
