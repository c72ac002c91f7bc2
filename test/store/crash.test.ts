import { appendFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { MemoryDisk } from '../support/memory-disk.js';
import { memoryStore } from '../support/memory-store.js';
import { allRaw, asText, logLines, scratch } from '../support/scratch.js';
import { shortOrSoak } from '../support/soak.js';

const OPTIONS = { tuning: { bucketBytes: 2000, sliceBytes: 500 } };

/** A store that has read the start of a log, and logs that have grown since, in the middle of a line. */
async function grownLogs() {
  const first = asText(logLines('app', 0, 100));
  const logs = scratch({ 'app.log': first.slice(0, 2500) });
  const before = memoryStore();
  await before.ingest(logs, OPTIONS);
  appendFileSync(join(logs, 'app.log'), first.slice(2500));
  writeFileSync(join(logs, 'old.log.gz'), gzipSync(asText(logLines('old', 0, 90))));
  // A copy of the start of a known log makes the writer flush a hot bucket, to look among its events.
  writeFileSync(join(logs, 'zz-copy.log'), asText(logLines('more', 900, 150)));
  writeFileSync(join(logs, 'zz-start.log'), asText(logLines('more', 900, 120)));
  const expected = [...logLines('app', 0, 100), ...logLines('old', 0, 90), ...logLines('more', 900, 150)].sort();
  return { logs, disk: before.files, expected };
}

function coin(seed) {
  let state = seed;
  return () => {
    state = (state * 48_271) % 2_147_483_647;
    return state % 2 === 0;
  };
}

const mended = (disk) => Object.assign(disk, { failAt: Number.POSITIVE_INFINITY });

const AFTERMATHS = {
  'the write fails, and the process ends cleanly': {
    staysDown: false,
    after: (disk) => disk.afterPowerCut(() => true),
  },
  'the process dies': { staysDown: true, after: mended },
  'the power fails, and all unsynced bytes are lost': { staysDown: true, after: (disk) => disk.afterPowerCut() },
  'the power fails, and some are lost': { staysDown: true, after: (disk) => disk.afterPowerCut(coin(disk.failAt + 7)) },
};

/** A short run cuts the power at every write to a new store, and tries each other case at every seventh. */
const strideOf = (name, isNew) => (isNew && name.includes('all unsynced') ? 1 : shortOrSoak(7, 1));

for (const isNew of [true, false]) {
  test.each(Object.entries(AFTERMATHS))(
    `at any write to ${isNew ? 'a new' : 'an old'} store, %s`,
    async (name, { staysDown, after }) => {
      const { logs, disk: old, expected } = await grownLogs();
      const kept = isNew ? [] : (await allRaw(memoryStore(old))).filter((line) => expected.includes(line));
      let failAt = Object.keys(AFTERMATHS).indexOf(name) % strideOf(name, isNew);
      for (let ignored = 0; ; failAt += strideOf(name, isNew)) {
        const disk = Object.assign(isNew ? new MemoryDisk() : old.afterPowerCut(), { failAt, staysDown });
        const failure = await memoryStore(disk)
          .ingest(logs, OPTIONS)
          .then(
            () => undefined,
            (error) => error,
          );
        if (!failure) {
          // An ingest that has returned is durable. It may only have failed to write its hints for other processes.
          expect(await allRaw(memoryStore(disk.afterPowerCut())), `write ${failAt}`).toEqual(expected);
          if (disk.changes <= failAt) break;
          expect(++ignored).toBeLessThan(6);
          continue;
        }
        expect(failure, `write ${failAt}`).toMatchObject({ code: 'STORE_IO' });

        const store = memoryStore(after(disk));
        if (store.folder.exists()) {
          const found = await allRaw(store);
          expect(kept.filter((line) => !found.includes(line))).toEqual([]);
          expect(new Set(found).size).toBe(found.length);
        }
        await store.ingest(logs, OPTIONS);
        expect(await allRaw(memoryStore(store.files.afterPowerCut())), `write ${failAt}`).toEqual(expected);
      }
      expect(failAt).toBeGreaterThan(80);
    },
  );
}
