import { join } from 'node:path';
import { expect, test } from 'vitest';
import { open } from '../../../src/index.js';
import { splitSteps } from '../../../src/search/planner.js';
import { SearchRun } from '../../../src/search/search-run.js';
import { storeWith } from '../../support/scratch.js';
import { runQuery } from '../../support/spl.js';

async function filledStore() {
  const store = storeWith({
    '../a.log': '2026-01-01T00:00:01Z Timeout user=al from 10.0.0.1\n2026-01-01T00:00:05Z timeout user=bo id=beef\n',
    '../b.log': '2026-01-01T00:01:00Z timer user=al 0f1a2b3c\n',
    'lookups/users.csv': 'user,team\nal,pay\nbo,ops\n',
    'logidx.toml': '[searches]\nlate = "timeout"\n',
  });
  const opened = await open(store);
  await opened.ingest(join(store, '../a.log'), { host: 'Web1' });
  await opened.ingest(join(store, '../b.log'), { host: 'db1', index: 'other' });
  return store;
}

const START = Date.parse('2026-01-01T00:00:00Z') / 1000;
const counts = (column, pairs) =>
  Object.entries(pairs).map(([name, count]) => ({ [column]: name, count: String(count) }));

test.each([
  [
    '| dbinspect',
    [
      {
        index: 'main',
        state: 'warm',
        eventCount: '2',
        startEpoch: `${START + 1}`,
        endEpoch: `${START + 5}`,
        hostCount: '1',
      },
      { index: 'other' },
    ],
  ],
  ['| dbinspect index=o*', [{ index: 'other' }]],
  ['| dbinspect index=* index!=other', [{ index: 'main' }]],
  [
    '| metadata type=hosts index=main',
    [
      {
        host: 'Web1',
        type: 'hosts',
        totalCount: '2',
        firstTime: `${START + 1}`,
        lastTime: `${START + 5}`,
        recentTime: expect.stringMatching(/^\d+$/),
      },
    ],
  ],
  ['| metadata index=main OR index=other type=hosts', [{ host: 'Web1' }, { host: 'db1' }]],
  ['| walklex type=term prefix=Time', counts('term', { timeout: 2, timer: 1 })],
  ['| walklex pattern=*eef', counts('term', { beef: 1 })],
  ['| walklex type=term prefix=2026 index=main', counts('term', { 2026: 2 })],
  ['| walklex pattern=*1a2b*', counts('term', { '0f1a2b3c': 1 })],
  ['| walklex prefix=0f1a2b', counts('term', { '0f1a2b3c': 1 })],
  ['| walklex prefix=10.', counts('term', { '10.0.0.1': 1 })],
  ['| walklex type=fieldvalue prefix=host', counts('term', { 'host::web1': 2, 'host::db1': 1 })],
  ['| walklex type=field index=main', counts('field', { host: 2, source: 2, sourcetype: 2 })],
  ['| savedsearch late | lookup users user | stats count by team', counts('team', { ops: 1, pay: 1 })],
  ['timeout [search timer | return user]', [{ user: 'al', index: 'main' }]],
  [
    '* | sort 2 user, _time',
    [
      { user: 'al', index: 'main' },
      { user: 'al', index: 'other' },
    ],
  ],
  ['* | transaction user | stats max(duration) as longest', [{ longest: '59' }]],
  ['timer | map search="search user=$user$ index=main"', [{ user: 'al', index: 'main' }]],
  ['timeout | join user [search timer | stats count by user] | stats sum(count) as sum', [{ sum: '1' }]],
])('%s', async (query, rows) =>
  expect((await runQuery(query, { store: await filledStore() })).rows).toMatchObject(rows),
);

test('the time range chooses among buckets', async () => {
  const { rows } = await runQuery('| dbinspect', { store: await filledStore(), earliest: `${START + 30}` });
  expect(rows).toMatchObject([{ index: 'other' }]);
});

test('a large lookup is read by one thread only', async () => {
  const store = await open(storeWith({ 'lookups/small.csv': 'a\n', 'lookups/large.csv': 'a\n'.repeat(600_000) }));
  const { context, pipeline } = new SearchRun(
    { store: store.folder },
    { query: '* | lookup small a | lookup large a' },
  );
  expect(splitSteps(pipeline.steps, context).pushedDown.map(({ text }) => text)).toEqual(['lookup small a']);
});
