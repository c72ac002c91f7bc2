import { ingest } from '../../src/ingest/ingest.js';
import { LibrarySearch } from '../../src/search/library-search.js';
import { StoreFolder } from '../../src/store/store-folder.js';
import { BuildPool } from '../../src/store/write/build-pool.js';
import { IndexWriter } from '../../src/store/write/index-writer.js';
import { MemoryDisk } from './memory-disk.js';

/** A store on a disk in memory, with the library's methods. */
export function memoryStore(files = new MemoryDisk()) {
  const folder = new StoreFolder(files, '/store');
  return {
    files,
    folder,
    ingest: (paths, options = {}) => ingest(folder, [paths].flat(), options),
    search: (query, options = {}) => new LibrarySearch(folder, query, { tz: 'UTC', ...options }),
  };
}

const STREAM = { sourceId: 'test', source: 'test.log', host: 'web1', sourcetype: 'text' };

/** Stores events as they are given, with no parsing. With `leavesHot`, the last bucket is not rolled. */
export async function storeOf(
  events,
  { perBucket = 1000, bucketBytes = 4096, sliceBytes, leavesHot = false, files } = {},
) {
  const store = memoryStore(files);
  const pool = new BuildPool(store.files);
  const writer = await IndexWriter.open(store.folder, 'main', { role: 'ingest', pool, sliceBytes, bucketBytes });
  for (const [i, event] of events.entries()) {
    const {
      text,
      seconds = i,
      micros = seconds * 1e6,
      zone = 0,
      ...stream
    } = typeof event === 'string' ? { text: event } : event;
    const bytes = Buffer.from(text);
    if (i % perBucket === 0) await writer.roll();
    writer.begin();
    writer.add(bytes, 0, bytes.length, micros, zone, i + 1, { ...STREAM, ...stream });
    writer.end();
  }
  await (leavesHot ? writer.flush() : writer.finish());
  await writer.release();
  return store;
}
