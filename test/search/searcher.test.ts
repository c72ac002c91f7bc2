import { join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { HttpSearcher } from '../../src/client/http-searcher.js';
import { open } from '../../src/index.js';
import { LocalSearcher } from '../../src/search/transports/local.js';
import { searcherInThreads } from '../../src/search/transports/thread.js';
import { serveHere } from '../server/in-process.js';
import { RUNAWAY, TOKEN } from '../server/support.js';
import { asText, collect, logLines, scratch } from '../support/scratch.js';

const LINES = logLines('app', 0, 6000);

const TRANSPORTS = {
  local: (store) => new LocalSearcher({ store: store.folder }),
  thread(store) {
    const searcher = searcherInThreads(store.path);
    onTestFinished(() => searcher.close());
    return searcher;
  },
  async http(_store, cwd) {
    vi.stubEnv('LOGIDX_TOKEN', TOKEN);
    onTestFinished(() => void vi.unstubAllEnvs());
    return new HttpSearcher((await serveHere({ cwd })).url);
  },
};

async function searcherBy(transport) {
  const cwd = scratch({ 'app.log': asText(LINES), '.logidx/logidx.toml': '[index.main]\nmerge = false\n' });
  const store = await open(join(cwd, '.logidx'));
  await store.ingest(join(cwd, 'app.log'));
  return TRANSPORTS[transport](store, cwd);
}

async function run(searcher, request, signal) {
  const stream = searcher.search(request, signal);
  const [start, ...frames] = await collect(stream);
  const rows = frames.flatMap((frame) => frame.rows ?? []).map((row) => Object.fromEntries(row));
  const text = Buffer.concat(frames.flatMap((frame) => frame.text ?? [])).toString();
  return { start, frames, rows, text, summary: stream.summary() };
}

describe.each(Object.keys(TRANSPORTS))('the %s searcher', (transport) => {
  test('gives a start, the results and a summary', async () => {
    const searcher = await searcherBy(transport);
    const events = await run(searcher, { query: 'app', oldestFirst: true, fields: 'text', wantsFunnel: true });
    expect(events.start).toMatchObject({ kind: 'start', view: 'events', commands: [], clause: { pattern: 'app' } });
    expect(events.text).toBe(asText(LINES));
    expect(events.summary).toMatchObject({ count: 6000, hasMore: false, stats: { events: { matched: 6000 } } });
    expect(events.summary.funnel.outcomes).toEqual(Array(events.summary.stats.buckets.total).fill('searched'));

    const shapes = { limit: 1, fields: 'text', forTable: { limit: 2 }, looksFurther: true };
    const table = await run(searcher, { query: 'n<3 | stats count by n', ...shapes });
    expect(table.rows.map(({ n }) => n)).toEqual(['0', '1']);
    expect(table.summary).toMatchObject({ count: 2, hasMore: true, columns: ['n', 'count'] });

    const groups = await run(searcher, {
      query: '*',
      terms: ['n=7', 'n=20', 'absent'],
      context: { before: 1, after: 1 },
      fields: ['n'],
    });
    expect(groups.rows.map(({ n }) => n)).toEqual(['19', '20', '21', '6', '7', '8']);
    expect(groups.frames.map(({ startsGroup }) => startsGroup)).toEqual([true, true]);
    expect(groups.summary).toMatchObject({ count: 2, termsHit: 2 });

    const dayStart = await searcher.ask('time', { name: 'it', text: 'newest@d' }, { tz: 'Asia/Tokyo' });
    expect(dayStart).toBe(Date.parse('2026-03-14T00:00+09:00') * 1000);
  });

  test('is fit for another search after an error, an abort or a reader that stops early', async () => {
    const searcher = await searcherBy(transport);
    const badQuery = { code: 'BAD_QUERY', location: { offset: 4 } };
    await expect(run(searcher, { query: '* | stast' })).rejects.toMatchObject(badQuery);

    const controller = new AbortController();
    const aborted = async () => {
      for await (const _frame of searcher.search({ query: '*' }, controller.signal)) controller.abort('enough');
    };
    await expect(aborted()).rejects.toBe('enough');

    const stream = searcher.search({ query: '*' });
    for await (const frame of stream) if (frame.kind === 'rows') break;
    if (transport === 'http') expect(stream.summary()).toBeUndefined();
    else expect(stream.summary().stats.buckets.notNeeded).toBeGreaterThan(0);

    expect((await run(searcher, { query: '* | stats count' })).rows).toEqual([{ count: 6000 }]);
  });

  if (transport !== 'local')
    test('ends a runaway regex at the time limit', async () => {
      const searcher = await searcherBy(transport);
      const limit = { code: 'LIMIT_EXCEEDED', message: expect.stringContaining('time limit of 300 ms') };
      await expect(run(searcher, { query: RUNAWAY, timeoutMilliseconds: 300 })).rejects.toMatchObject(limit);
      expect((await run(searcher, { query: 'n=5' })).summary.count).toBe(1);
    });
});
