/** Flips each byte of a small bucket of layout 2 in turn. */

import { expect, test } from 'vitest';
import { readSnapshot } from '../../../src/store/catalog/snapshot.js';
import { fsck } from '../../../src/store/repair/fsck.js';
import { storeOf } from '../../support/memory-store.js';
import { collect } from '../../support/scratch.js';
import { shortOrSoak } from '../../support/soak.js';

const START = Date.UTC(2026, 2, 14) / 1000;
const EVENTS = Array.from({ length: 24 }, (_, i) => {
  const [user, trace] = [['ann', 'bob', 'eve'][i % 3], (0x5eed00000000 + i * 7919).toString(16)];
  const time = new Date((START + i) * 1000).toISOString();
  const text = `${time} level=${i % 5 ? 'info' : 'error'} user=${user} ms=${i * 7} trace=${trace} from=10.0.0.${i % 4}`;
  return { text, seconds: START + i, user, ms: i * 7 };
});
const textsWith = (part) => EVENTS.filter(({ text }) => text.includes(part)).map(({ text }) => ({ _raw: text }));
const totalOf = (user) => EVENTS.reduce((sum, event) => sum + (event.user === user ? event.ms : 0), 0);

const ANSWERS = {
  'error | table _raw': textsWith('error'),
  '5eed00001eef | table _raw': textsWith('5eed00001eef'),
  'user=bob | table _raw': textsWith('bob'),
  '10.0.0.3 | stats count': [{ count: '6' }],
  'ms>=0 | stats sum(ms) as ms by user': ['ann', 'bob', 'eve'].map((user) => ({ user, ms: String(totalOf(user)) })),
};

test.each(['journal', 'tsidx', 'bloom'])(
  'with any byte of %s flipped, a search gives the right answer or a named error, and fsck finds the damage',
  async (name) => {
    const store = await storeOf(EVENTS, { sliceBytes: 1500 });
    const [{ bucket, folder }] = readSnapshot(store.folder);
    expect(bucket).toMatchObject({ layout: 2, slices: 2 });
    const file = store.files.find(`${folder}/${name}`);
    const sound = file.bytes;
    let errors = 0;
    for (let at = 0; at < sound.length; at++) {
      for (const mask of shortOrSoak([1 << (at % 8)], [1, 2, 4, 8, 16, 32, 64, 128, 255])) {
        file.bytes = Buffer.from(sound);
        file.bytes[at] ^= mask;
        for (const [query, answer] of Object.entries(ANSWERS)) {
          for (const scan of [false, true]) {
            const label = `byte ${at} ^ ${mask}, ${query}${scan ? ' --scan' : ''}`;
            await collect(store.search(query, { scan, oldestFirst: true })).then(
              (rows) => expect(rows, label).toEqual(answer),
              (error) => {
                const named = { code: 'INCOMPLETE', message: expect.stringContaining(`${bucket.id}/journal`) };
                expect(error, `${label}: ${error.stack}`).toMatchObject(named);
                errors++;
              },
            );
          }
        }
        const problems = [];
        await fsck(store.folder, { onFinding: ({ problem }) => problems.push(problem) });
        expect(problems, `byte ${at}`).toEqual([expect.stringContaining(`${bucket.id}/${name}`)]);
      }
    }
    // The journal answers in place of the other files, so damage to them costs no search.
    expect(errors > 0).toBe(name === 'journal');
  },
);
