/** Random operations on a store in memory, cut short by crashes, against a set of the lines that it should have. */

import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, vi } from 'vitest';
import { deleteEvents } from '../../src/admin/delete.js';
import { freeze, maintain, offload } from '../../src/admin/maintenance.js';
import { Selection } from '../../src/admin/selection.js';
import { thaw } from '../../src/admin/thaw.js';
import { CatalogWriter } from '../../src/store/catalog/catalog-writer.js';
import { bucketsIn, readSnapshot } from '../../src/store/catalog/snapshot.js';
import { maintainIfFree } from '../../src/store/maintenance/background.js';
import { withMaintenanceLock } from '../../src/store/maintenance/lock.js';
import { fsck } from '../../src/store/repair/fsck.js';
import { BuildPool } from '../../src/store/write/build-pool.js';
import { IndexWriter } from '../../src/store/write/index-writer.js';
import { unpackInMemory } from '../released/support.js';
import { journalText } from './journal-text.js';
import { MemoryDisk } from './memory-disk.js';
import { memoryStore } from './memory-store.js';
import { modelLine, RELEASED_LINES, START, WORDS } from './model-lines.mjs';
import { asText, collect, scratch } from './scratch.js';

const SURVIVORS = [[false], [true], [true, false, false]];
const strictly = {
  onFailure(error) {
    throw error;
  },
};

/** What every journal on a disk says, be it in use, staged, replaced or archived. */
const textOn = ({ names, bytes }) => (names ? [...names.values()].map(textOn).join('') : journalText(bytes));

class World {
  store = memoryStore();
  /** What a search must find, and what it may: they differ while an operation is under way. */
  must = new Set();
  may = new Set();
  lines = 0;
  logs = scratch();

  constructor(remote) {
    this.remote = remote;
  }

  /** Starts with a store of format 1, whose warm buckets have layout 1. */
  async mountReleased() {
    this.mount(await unpackInMemory('layout-1.tar.gz'));
    this.must = new Set(this.newLines(RELEASED_LINES));
  }

  newLines(count) {
    return Array.from({ length: count }, () => {
      const line = modelLine(this.lines++);
      this.may.add(line);
      return line;
    });
  }

  settings(text) {
    this.store.files
      .existing('/store')
      .names.set('logidx.toml', { bytes: Buffer.from(text), syncedBytes: Buffer.from(text) });
  }

  /** Each gives work that can be done again after a crash, and that settles the model once it has finished. */
  operations = {
    ingest: (size) => {
      const lines = this.newLines(size);
      appendFileSync(join(this.logs, `${size % 2}.log`), asText(lines));
      return async () => {
        await this.store.ingest(this.logs, { tuning: { bucketBytes: 500, sliceBytes: 200 } });
        for (const line of lines) this.must.add(line);
      };
    },
    // A writer that leaves a hot bucket, for the next one to roll. It is not tried again, as a server's client would.
    append: (size) => async () => {
      const lines = this.newLines(size);
      const { files, folder } = this.store;
      const writer = await IndexWriter.open(folder, 'main', { role: 'server', pool: new BuildPool(files) });
      try {
        for (const line of lines) {
          const stream = { sourceId: 'net', source: 'net', host: 'web1', sourcetype: 'text' };
          writer.begin();
          writer.add(Buffer.from(line), 0, line.length, Date.parse(line.split(' ')[0]) * 1000, 0, 1, stream);
          writer.end();
        }
        await writer.flush();
      } finally {
        await writer.release();
      }
      for (const line of lines) this.must.add(line);
    },
    merge: () => () => {
      this.settings('');
      return maintain(this.store.folder, strictly);
    },
    seal: () => async () => {
      vi.stubEnv('LOGIDX_TEST_MANIFEST_ENTRIES', '2');
      await withMaintenanceLock(this.store.folder, (compactorOf) => compactorOf('main'));
    },
    // It is the background's round, which only reports a failure.
    upgrade: () => async () => {
      this.settings('[index.main]\nmerge = false');
      const notices = [];
      await maintainIfFree(this.store.folder, { onNotice: (notice) => notices.push(notice) });
      if (notices.length > 0) throw Object.assign(new Error(notices[0]), { code: 'STORE_IO' });
      expect(await this.kinds()).not.toContain('warm 1');
    },
    cool: (size) => () => {
      this.settings(`[index.main]\nmerge = false\nmax_warm_size = "${size * 100}B"`);
      return maintain(this.store.folder, strictly);
    },
    freeze: (size) => () => freeze(this.store.folder, (START + this.lines * size * 40) * 1000, undefined, strictly),
    thaw: (size) => () => thaw(this.store.folder, { query: WORDS[size % WORDS.length] }, strictly),
    offload: () => () => offload(this.store.folder, this.remote, Number.POSITIVE_INFINITY, strictly),
    repair: async (size) => {
      const rolled = (await this.buckets()).filter(({ bucket }) => bucket.lexicon);
      if (rolled.length > 0) this.store.files.remove(`${rolled[size % rolled.length].folder}/bloom`);
      const manifest = readSnapshot(this.store.folder).find(({ manifest }) => manifest);
      if (manifest) this.store.files.remove(`${manifest.folder}/entries`);
      return () => fsck(this.store.folder, { repair: true, onFinding() {} });
    },
    delete: (size) => {
      const word = WORDS[size % WORDS.length];
      const doomed = [...this.may].filter((line) => line.endsWith(word));
      for (const line of doomed) this.must.delete(line);
      return async () => {
        const { folder } = this.store;
        const { failures, leftovers } = await deleteEvents(
          folder,
          await Selection.of({ store: folder }, { query: word }),
        );
        const [complaint] = [...failures, ...leftovers];
        if (complaint) throw Object.assign(new Error(complaint), { code: 'STORE_IO' });
        for (const line of doomed) this.may.delete(line);
        expect(textOn(this.store.files.afterPowerCut().root)).not.toContain(word);
      };
    },
  };

  buckets() {
    return bucketsIn(this.store.files, readSnapshot(this.store.folder));
  }

  /** Each bucket's state and layout, after "joined" if it is, and the level of each manifest in the head. */
  async kinds() {
    const manifests = readSnapshot(this.store.folder).flatMap(({ manifest }) => manifest ?? []);
    return [
      ...(await this.buckets()).map(
        ({ bucket: { state, layout = 1, parts } }) => `${parts ? 'joined ' : ''}${state} ${layout}`,
      ),
      ...manifests.map(({ level }) => `level ${level} manifest`),
    ];
  }

  /** Frozen buckets excuse a short answer, and so does a deletion or a move under way, but only if it is said. */
  async search(word, { isDirect = false, isQuiet = false } = {}) {
    const must = [...this.must].filter((line) => line.includes(word));
    const search = this.store.search(word || '*', { isDirect });
    const lines = [];
    let excuse;
    try {
      for await (const { _raw } of search) {
        lines.push(_raw);
        // A slow reader, whose snapshot grows old.
        if (!isQuiet) await null;
      }
    } catch (error) {
      if (error.code !== 'INCOMPLETE') throw error;
      excuse = error.message;
    }
    expect(lines.filter((line) => !this.may.has(line) || !line.includes(word))).toEqual([]);
    expect(lines).toEqual([...new Set(lines)].sort().reverse());
    if (!excuse) expect(must.filter((line) => !lines.includes(line))).toEqual([]);
    else if (isQuiet)
      expect(isDirect ? undefined : excuse, excuse).toMatch(/incomplete: \d+ frozen buckets? may hold this\.$/);
    return lines;
  }

  async whileSearching(work) {
    let isDone = false;
    const may = new Set(this.may);
    const searcher = Object.create(this, { may: { value: { has: (line) => may.has(line) || this.may.has(line) } } });
    const searching = (async () => {
      for (let i = 0; !isDone; i++) {
        await searcher.search(['', ...WORDS][i % 6]);
        await new Promise(setImmediate);
      }
    })();
    searching.catch(() => {});
    try {
      await work();
    } finally {
      isDone = true;
      await searching;
    }
  }

  /** The disk yields at each sync, so that searches get in between the writes. */
  mount(disk) {
    const syncFolder = MemoryDisk.prototype.syncFolder.bind(disk);
    disk.syncFolder = (path) => new Promise(setImmediate).then(() => syncFolder(path));
    this.store = memoryStore(disk);
  }

  async expectWhole() {
    const { folder } = this.store;
    await thaw(folder, { query: '*' }, strictly);
    expect(await collect(this.store.search('* | stats count'))).toEqual([{ count: String(this.must.size) }]);
    // A torn header harms no reader, and the next writer mends it.
    const catalog = new CatalogWriter(folder.index('main'));
    await catalog.recover();
    const named = [...catalog.retired.keys()];
    for await (const entries of catalog.manifests.walk(catalog.entries)) named.push(...entries.map(({ id }) => id));
    expect(named).toEqual(expect.arrayContaining(folder.files.list(catalog.index.buckets)));
    await fsck(folder, { onFinding: ({ problem, isOutdated }) => isOutdated || expect.fail(problem) });
  }

  async step({ name, size, crash }) {
    const work = await this.operations[name](size);
    const { files } = this.store;
    if (crash) {
      Object.assign(files, { failAt: files.changes + crash.after, staysDown: true });
      await this.whileSearching(work).catch((error) => {
        if (error.code !== 'STORE_IO' || files.changes <= files.failAt) throw error;
      });
      let turn = 0;
      this.mount(files.afterPowerCut(() => crash.survivors[turn++ % crash.survivors.length]));
      await this.search('', { isDirect: true, isQuiet: true });
      if ((await this.kinds()).some((kind) => /(2|manifest)$/.test(kind)))
        expect(this.store.files.find('/store/store.json').bytes.toString()).toBe('{"format":2}\n');
    }
    if (!crash || ['ingest', 'delete', 'repair', 'upgrade'].includes(name)) await this.whileSearching(work);
    // What a crash left in doubt is settled by what is there now.
    const lines = await this.search('', { isDirect: true, isQuiet: true });
    [this.must, this.may] = [new Set(lines), new Set(lines)];
    await this.search(WORDS[size % WORDS.length], { isQuiet: true });
  }
}

/** Resolves to the kinds of bucket that were seen. Offloading takes part if `newRemote` gives S3 prefixes. */
export async function checkLifeCycle({ runs, seed, isReleased = false, newRemote = undefined, firstSteps = [] }) {
  const names = ['ingest', 'ingest', 'append', 'merge', 'cool', 'freeze', 'thaw', 'delete', 'repair'];
  const step = fc.record({
    name: fc.constantFrom(...names, ...(isReleased ? ['upgrade'] : []), ...(newRemote ? ['offload', 'offload'] : [])),
    size: fc.integer({ min: 1, max: 30 }),
    crash: fc.option(fc.record({ after: fc.nat(110), survivors: fc.array(fc.boolean(), { minLength: 1 }) }), {
      freq: 3,
    }),
  });
  const kinds = new Set();
  const property = fc.asyncProperty(fc.array(step, { minLength: 12, maxLength: 16 }), async (steps) => {
    const world = new World(newRemote?.());
    if (isReleased) await world.mountReleased();
    else {
      world.mount(new MemoryDisk());
      await world.operations.ingest(30)();
    }
    for (const next of [...firstSteps.map(([name, size]) => ({ name, size })), ...steps]) {
      await world.step(next);
      for (const kind of await world.kinds()) kinds.add(kind);
    }
    await world.expectWhole();
  });
  await fc.assert(property, { numRuns: runs, seed, endOnFailure: true, unbiased: true });
  return [...kinds].sort();
}

/**
 * Cuts the power at each write of an operation in turn, and resolves to how many writes it makes. `steps` come
 * before it, in place of the usual ones, and must leave the bucket kind `needs`.
 */
export async function checkEachCrash(
  name,
  { isReleased = false, isSealed = false, newRemote = undefined, steps = undefined, needs = undefined } = {},
) {
  const before = new World();
  if (isReleased) await before.mountReleased();
  else {
    before.mount(new MemoryDisk());
    await before.operations.ingest(30)();
  }
  // Freezing a bucket of layout 1 does not raise the format, so that is left for the operation to do.
  const history = isReleased ? { freeze: 10 } : { freeze: 30, ingest: 10, append: 9 };
  for (const [name, size] of steps ?? Object.entries(history)) await before.step({ name, size });
  if (needs) expect(await before.kinds()).toContain(needs);
  // Short ingests make buckets that are alike, and so can be sealed together.
  for (let i = 0; i < 5 && (isSealed || name === 'seal'); i++) await before.operations.ingest(4)();
  if (isSealed) await before.step({ name: 'seal', size: 1 });
  expect((await before.kinds()).some((kind) => kind.endsWith('manifest'))).toBe(isSealed);
  for (let after = 0; ; after++) {
    const world = Object.assign(new World(newRemote?.()), {
      lines: before.lines,
      must: new Set(before.must),
      may: new Set(before.may),
    });
    world.mount(before.store.files.afterPowerCut(() => true));
    const disk = world.store.files;
    await world.step({ name, size: name === 'freeze' ? 30 : 1, crash: { after, survivors: SURVIVORS[after % 3] } });
    await world.expectWhole();
    if (disk.changes <= disk.failAt) return after;
  }
}
