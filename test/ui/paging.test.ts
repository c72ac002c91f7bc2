import { join } from 'node:path';
import { expect, test } from 'vitest';
import { patternTerm } from '../../src/explore/pattern-term.js';
import { textIn } from '../../src/explore/rows.js';
import { open } from '../../src/index.js';
import { withParts } from '../../src/search/browse/parts.js';
import { LocalSearcher } from '../../src/search/transports/local.js';
import { zoneNamed } from '../../src/time/zone.js';
import { drawFunnel } from '../../src/ui/draw/buckets.js';
import { cellsIn, Pen } from '../../src/ui/draw/pen.js';
import { Pager } from '../../src/ui/state/pager.js';
import { ROOT } from '../support/cli.js';
import { asText, collect, scratch } from '../support/scratch.js';

async function storeOf(files, path = undefined) {
  const folder = scratch(files);
  const store = await open(join(folder, '.logidx'));
  await store.ingest(path ?? folder, { tuning: path ? undefined : { bucketBytes: 3000, sliceBytes: 500 } });
  const searcher = new LocalSearcher({ store: store.folder });
  // As a server would carry them.
  const carried = (data) => JSON.parse(JSON.stringify(data));
  return { store, ask: async (name, request) => carried(await searcher.ask(name, carried(request), { tz: 'UTC' })) };
}

/** Three times for hundreds of events, in two files. */
const crowded = (tag) =>
  asText(Array.from({ length: 150 }, (_, i) => `2026-03-14T00:00:0${Math.floor(i / 60)}Z ${tag} n=${i} list=x,y`));

async function settled(pager) {
  while (pager.isLoading) await new Promise(setImmediate);
  expect(pager.error).toBeUndefined();
  pager.cursor.visible(4);
}

test.each(['*', 'a OR n=7', '* | where n % 3 = 0', 'b | makemv delim="," list | mvexpand list', '* | sort 0 n'])(
  'paging through %s gives each row once, either way, and holds only a few pages',
  async (query) => {
    const { store, ask } = await storeOf({ 'a.log': crowded('a'), 'b.log': crowded('b') });
    const oldestFirst = !query.includes('sort');
    const expected = (await collect(store.search(query, { oldestFirst }))).map((row) => `${row._raw} ${row.list}`);
    const pager = new Pager({ pageRows: 7, changed() {}, load: (paging) => ask('search', { query, ...paging }) });
    for (const direction of [1, -1]) {
      const seen = [];
      pager.openEnd(-direction);
      await settled(pager);
      for (let last; pager.selected !== last; await settled(pager)) {
        last = pager.selected;
        seen.push(`${textIn(last, '_raw')} ${textIn(last, 'list')}`);
        expect(pager.rows.length).toBeLessThanOrEqual(28);
        pager.move(direction);
      }
      expect(direction === 1 ? seen : seen.reverse()).toEqual(expected);
    }
  },
);

test('a place past the last event selects the last', async () => {
  const { ask } = await storeOf({ 'a.log': crowded('a') });
  const pager = new Pager({ pageRows: 7, changed() {}, load: (paging) => ask('search', { query: '*', ...paging }) });
  pager.openAt([Date.UTC(2030, 0) * 1000, -1, 0, 0]);
  await settled(pager);
  expect(textIn(pager.selected, 'n')).toBe('149');
});

test('a long event is cut in a page, and whole when asked for alone', async () => {
  const line = `2026-03-14T00:00:00Z blob=${'x'.repeat(100_000)} last=1`;
  const { ask } = await storeOf({ 'a.log': `${line}\n` });
  const [cut] = (await ask('search', { query: '*', direction: 1, limit: 10 })).rows;
  expect([cut.isCut, textIn(cut, 'last')]).toEqual([true, '1']);
  expect(textIn((await ask('search', { query: '*', direction: 1, limit: 1 })).rows[0], '_raw')).toBe(line);
});

test('a bucket that its filter lets through for an absent term is called a false positive', async () => {
  const { ask } = await storeOf({ 'a.log': crowded('a'), 'b.log': crowded('b') });
  const funnelOf = async (query) => (await ask('search', { query, direction: 1, limit: 1, wantsFunnel: true })).funnel;
  let funnel = await funnelOf('absent*');
  expect([funnel.outcomes[0], funnel.falsePositives]).toEqual(['skippedByLexicon', []]);
  for (let i = 0; i === 0 || !funnel.outcomes.includes('skippedByLexicon'); i++) funnel = await funnelOf(`absent${i}`);
  expect(funnel.falsePositives).toContain(funnel.outcomes.indexOf('skippedByLexicon'));
});

test('ten thousand buckets fit on a line, and the one that was searched shows', () => {
  const runs = { outcomes: ['skippedByFilter', 'searched', 'skippedByFilter'], lengths: [7000, 1, 2999] };
  const buckets = { total: 10_000, skippedByTime: 0, skippedByFilter: 9999, skippedByLexicon: 0, searched: 1 };
  const stats = { buckets, slices: { total: 20_000, inflated: 1 }, bytesRead: 320_000 };
  const lines = drawFunnel({ ...runs, stats }, false, undefined, new Pen(80, zoneNamed('UTC'), false));
  expect(lines[0]).toMatch(/^ ░+█░+ .*1 of 20,000 slices/);
  expect(lines.map(cellsIn)).toEqual([80, 80]);
});

test('the term of each pattern of the sample logs finds just its events', async () => {
  const { store } = await storeOf({}, join(ROOT, 'sample-logs'));
  const patterns = await collect(store.search('* | patterns'));
  expect(patterns.length).toBeGreaterThan(20);
  for (const pattern of patterns) {
    const { term } = patternTerm(pattern, patterns);
    const [{ count }] = await collect(store.search(`${term} | stats count`));
    expect.soft(count, `${pattern.pattern} as ${term}`).toBe(pattern.count);
  }
});

test('keys pressed while the rows are loaded again are not undone', async () => {
  const { ask } = await storeOf({ 'a.log': crowded('a') });
  const pager = new Pager({ pageRows: 7, changed() {}, load: (paging) => ask('search', { query: '*', ...paging }) });
  pager.openEnd(1);
  await settled(pager);
  pager.reload();
  for (let i = 0; i < 4; i++) pager.move(-1);
  await settled(pager);
  expect(textIn(pager.selected, '_raw')).toContain('n=145 ');
});

test('a row that is chosen while newer rows are being loaded is the one selected', async () => {
  const { ask } = await storeOf({ 'a.log': crowded('a') });
  let query = 'n<147';
  const pager = new Pager({ pageRows: 7, changed() {}, load: (paging) => ask('search', { query, ...paging }) });
  pager.openEnd(1);
  await settled(pager);
  query = '*';
  pager.openEnd(1);
  pager.select(pager.rows.at(-3).place);
  await settled(pager);
  expect(textIn(pager.selected, 'n')).toBe('144');
});

test('a caller that takes no parts gets their rows in the answer', async () => {
  const slowly = async (take) => {
    take({ rows: [1, 2], isEnd: false });
    return { rows: [3], isEnd: true };
  };
  expect(await withParts(undefined, slowly)).toEqual({ rows: [1, 2, 3], isEnd: true });
  expect(await withParts(() => {}, slowly)).toEqual({ rows: [3], isEnd: true });
});
