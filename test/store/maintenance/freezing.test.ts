import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { freeze } from '../../../src/admin/maintenance.js';
import { thaw } from '../../../src/admin/thaw.js';
import { CatalogWriter } from '../../../src/store/catalog/catalog-writer.js';
import { readSnapshot } from '../../../src/store/catalog/snapshot.js';
import { fsck } from '../../../src/store/repair/fsck.js';
import { journalText } from '../../support/journal-text.js';
import { commandsIn, DAYS, threeDays } from '../../support/life-cycle.js';
import { storeOf } from '../../support/memory-store.js';
import { onPosix } from '../../support/posix.js';
import { allRaw, asText, collect, logLines, scratch } from '../../support/scratch.js';

const strictly = { onFailure: (error) => expect.fail(error.message) };
const freezeAll = ({ folder }) => freeze(folder, Number.POSITIVE_INFINITY, undefined, strictly);
const printed = ({ id, location }) =>
  execFileSync('sh', ['-c', 'tar -xOf "$0" "$1/journal.gz" | gzip -dc', location, id], { encoding: 'utf8' });

onPosix(
  'tar and zcat alone read an archive, which has the id that its bucket had, and still do after a delete',
  async () => {
    const { ok, buckets } = await threeDays();
    const ids = buckets().map(({ id }) => id);
    ok('freeze', '--before', 'now');
    expect(buckets().map(({ id }) => id)).toEqual(ids);
    expect(buckets().map(printed)).toEqual(DAYS.map(asText));
    ok('delete', 'n=5', '--yes');
    expect(printed(buckets()[0])).toBe(asText(DAYS[0].toSpliced(5, 1)));
  },
);

test('an archive has the events in the order in which they were read, although its bucket grouped them by source', async () => {
  const lines = logLines('app', 0, 60);
  const store = await storeOf(lines.map((text, i) => ({ text, sourceId: `source${i % 3}` })));
  await freezeAll(store);
  const [{ bucket }] = readSnapshot(store.folder);
  expect(journalText(store.files.find(`/store/${bucket.home}`).bytes)).toBe(asText(lines));
});

test("a frozen bucket's filter still knows its ids and the parts of its timestamps", () => {
  const line = '2026-03-14T09:26:53.589Z INFO paid trace=5eed0fca11ab1e00 from 203.0.113.77';
  const { run, ok } = commandsIn(scratch({ 'app.log': asText([line]) }));
  ok('ingest', 'app.log');
  ok('freeze', '--before', 'now');
  for (const word of ['5eed0fca11ab1e00', '203.0.113.77', '2026', '14t09', '589z', '"09:26:53"'])
    expect(run('search', word).stderr, word).toContain('1 frozen bucket may hold this');
  expect(run('search', '5eed0fca11ab1e01').status).toBe(1);
});

test('a search whose buckets are frozen under it says so', async () => {
  const store = await storeOf(logLines('app', 0, 6000), { perBucket: 500 });
  const drain = async () => {
    let count = 0;
    for await (const _row of store.search('app')) if (count++ === 0) await freezeAll(store);
  };
  await expect(drain()).rejects.toMatchObject({
    code: 'INCOMPLETE',
    message: expect.stringContaining('frozen during the search'),
  });
});

test('a bucket that lacks its filter is frozen by a rewrite, and a thaw gives it layout 2 again', async () => {
  const lines = logLines('app', 0, 40);
  const store = await storeOf(lines, { perBucket: 20 });
  const records = () => readSnapshot(store.folder).map(({ bucket }) => bucket);
  store.files.remove(`${readSnapshot(store.folder)[0].folder}/bloom`);
  await freezeAll(store);
  expect(records().map(({ state, layout = 1 }) => `${state} ${layout}`)).toEqual(['frozen 1', 'frozen 1']);
  await fsck(store.folder, { onFinding: ({ problem }) => expect.fail(problem) });
  await thaw(store.folder, { query: '*' }, strictly);
  expect(records()).toMatchObject(Array(2).fill({ state: 'warm', layout: 2, isThawed: true }));
  expect([await allRaw(store), store.files.list('/store/frozen/main')]).toEqual([lines, []]);
});

test('a move that has to rewrite may give several buckets, which all reach the destination', async () => {
  const words = (n) => Array.from({ length: 1000 }, (_, i) => `x${(n * 1000 + i).toString(36)}`).join(' ');
  const texts = Array.from({ length: 4000 }, (_, n) => words(n));
  const store = await storeOf(texts, { perBucket: 4000, bucketBytes: 2 ** 25, leavesHot: true });
  // A rebuilt catalog records a hot journal as warm, however many terms it has.
  const [{ bucket }] = readSnapshot(store.folder);
  await new CatalogWriter(store.folder.index('main')).commit({ put: [{ ...bucket, state: 'warm', owner: undefined }] });
  await freezeAll(store);
  const states = readSnapshot(store.folder).map(({ bucket }) => bucket.state);
  expect([states.length > 1, new Set(states)]).toEqual([true, new Set(['frozen'])]);
  await fsck(store.folder, { onFinding: ({ problem }) => expect.fail(problem) });
  expect(await collect(store.search('* | stats count', { isDirect: true }))).toEqual([{ count: '4000' }]);
});
