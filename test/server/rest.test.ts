import { once } from 'node:events';
import { get } from 'node:http';
import { connect } from 'node:net';
import splunk from 'splunk-sdk';
import { expect, test } from 'vitest';
import { jsonLines, PATIENCE } from '../support/cli.js';
import { asText, logLines, scratch } from '../support/scratch.js';
import { shortOrSoak } from '../support/soak.js';
import { ingestHere, serveHere } from './in-process.js';
import { RUNAWAY, run, serverForFile } from './support.js';

const JOBS = '/services/search/jobs';
const shared = serverForFile();
const tenfolds = (times) => Array(times).fill('a=a.a.a.a.a.a.a.a.a.a');

async function serverWithEvents(count = 250) {
  const server = await shared.tenant();
  await server.post(
    Array.from({ length: count }, (_, n) => ({
      event: `n=${n} kind=${n % 2 ? 'odd' : 'even'}`,
      time: 1773446400 + n,
      host: 'h',
    })),
  );
  return server;
}

test.each([
  ['v2, logged in', (password) => ({ username: 'admin', password })],
  ['v1, by session key, in an app', (sessionKey) => ({ sessionKey, app: 'search', owner: 'nobody' })],
])('splunk-sdk searches, tracks, pages and cancels (%s)', async (_name, credentialsOf) => {
  const server = await serverWithEvents();
  const credentials = credentialsOf(server.token);
  const service = new splunk.Service({ scheme: 'http', host: '127.0.0.1', port: server.port, ...credentials });
  if (credentials.password) await service.login();

  expect(await service.oneshotSearch('search * | stats count by kind', {})).toMatchObject({
    fields: ['kind', 'count'],
    rows: [
      ['even', '125'],
      ['odd', '125'],
    ],
  });

  const job = await service.search('search kind=odd | table n', {
    earliest_time: '2026-03-14T00:00:10Z',
    latest_time: 1773446640,
  });
  await new Promise((done, error) => job.track({ period: 20 }, { done, error, failed: error }));
  expect(job.properties()).toMatchObject({
    isDone: true,
    dispatchState: 'DONE',
    resultCount: 115,
    doneProgress: 1,
    earliestTime: '2026-03-14T00:00:10.000+00:00',
    latestTime: '2026-03-14T00:04:00.000+00:00',
    funnel: { buckets: { total: 1 } },
  });
  expect((await job.results({ count: 2, offset: 1 }))[0].rows).toEqual([['237'], ['235']]);
  expect((await job.results({}))[0].rows).toHaveLength(100);
  expect((await service.jobs().fetch()).list().map(({ sid }) => sid)).toEqual([job.sid]);

  await job.cancel();
  await expect(service.getJob(job.sid)).rejects.toMatchObject({ status: 404 });
  await service.log('logged by the SDK', { index: server.index, source: 'sdk' });
  expect(await server.texts('source=sdk')).toEqual(['logged by the SDK']);
});

test('each output mode, for a page and for an export', async () => {
  const server = await serverWithEvents(2);
  const search = 'search * | eval both=if(n=1, mvappend("a", "=b"), null()) | table n both';
  const page = (output_mode, more) => server.oneshot(search, { output_mode, ...more });
  const all = (output_mode, query = search) => server.form(`${JOBS}/export`, { search: query, output_mode });

  expect((await page('json')).json).toMatchObject({
    fields: [{ name: 'n' }, { name: 'both' }],
    results: [{ n: '1', both: ['a', '=b'] }, { n: '0' }],
  });
  expect((await page('json_rows')).json.rows).toEqual([
    ['1', ['a', '=b']],
    ['0', null],
  ]);
  expect((await page('json_cols')).json.columns).toEqual([
    ['1', '0'],
    [['a', '=b'], null],
  ]);
  expect((await page('json', { f: 'n', count: 1 })).json).toMatchObject({
    results: [{ n: '1' }],
    messages: [{ type: 'WARN' }],
  });
  for (const reply of [await page('csv'), await all('csv')]) expect(reply.text).toBe('n,both\n1,"a\n=b"\n0,\n');
  expect(jsonLines((await all('json')).text)).toEqual([
    { preview: false, offset: 0, result: { n: '1', both: ['a', '=b'] } },
    { preview: false, offset: 1, lastrow: true, result: { n: '0' } },
  ]);
  expect((await all('json', 'search absent')).text).toBe('{"preview":false,"lastrow":true}\n');
  expect((await all('raw', 'search')).text).toBe('n=1 kind=odd\nn=0 kind=even\n');
  expect((await all('csv', 'search n=0')).text).toMatch(
    /^_indextime,_line,_raw,_time,host,.*,linecount,.*,splunk_server\n\d+,1,n=0 kind=even,2026-03-14T00:00:00.000\+00:00,h,/,
  );
});

test('a large job is paged from disk with every row once, and reports skipped buckets', async () => {
  const [total, page] = shortOrSoak([6000, 5500], [60_000, 55_000]);
  const server = await serverWithEvents(total);
  const start = async (search) => (await server.form(JOBS, { search, exec_mode: 'blocking' })).json.sid;
  const sid = await start('search * | table n');
  const found = [];
  for (const offset of [0, page, total])
    found.push(...(await server.call(`${JOBS}/${sid}/results?count=${page}&offset=${offset}`)).json.results);
  expect(found.map(({ n }) => Number(n))).toEqual(Array.from({ length: total }, (_, i) => total - 1 - i));
  expect(await server.texts()).toHaveLength(total);
  expect(await server.results('* | table n')).toHaveLength(total);

  const { content } = (await server.call(`${JOBS}/${await start('search * earliest=-1s')}`)).json.entry[0];
  expect(content).toMatchObject({ searchTotalEliminatedBucketsCount: 1, funnel: { buckets: { skippedByTime: 1 } } });
});

test('times are read and written by the formats that a call gives', async () => {
  const server = await shared.tenant();
  await server.post(['03-05', '04-05'].map((day) => ({ event: 'e', time: Date.parse(`2020-${day}T09:00Z`) / 1000 })));
  const formats = { time_format: '%d/%m/%Y:%H:%M:%S', output_time_format: '%d %b' };
  const bounds = { earliest_time: '03/04/2020:00:00:00', latest_time: '-1d' };
  expect((await server.oneshot('* | table _time', { ...formats, ...bounds })).json.results).toEqual([
    { _time: '05 Apr' },
  ]);
});

test('a running job says how far it is', async () => {
  const server = await shared.tenant();
  const logs = scratch({ 'app.log': asText(logLines('app', 0, 30_000)) });
  await ingestHere(server.cwd, [logs], { index: server.index });
  const search = '* | eval n=mvrange(0, 30) | mvexpand n | where md5(n._raw)="none"';
  const { sid } = (await server.form(JOBS, { search })).json;
  const progress = async () => (await server.call(`${JOBS}/${sid}`)).json.entry[0].content.doneProgress;
  await expect.poll(progress, PATIENCE).toSatisfy((part) => part > 0 && part < 1);
  const { messages, preview } = (await server.call(`${JOBS}/${sid}/results_preview`)).json;
  expect(preview).toBe(true);
  expect(messages).toEqual([{ type: 'INFO', text: expect.stringContaining('still running') }]);
  await server.call(`${JOBS}/${sid}`, { method: 'DELETE' });
});

test('a search that outgrows its heap fails by itself, in small steps or large', async () => {
  const server = await shared.tenant();
  const failureOf = async (times, more) => {
    const grown = `| makeresults | eval a="xxxxx", ${tenfolds(times)}`;
    return (await server.oneshot(`${grown}, ${more} | stats count(b*)`)).json.messages[0].text;
  };
  const copies = Array.from({ length: 120 }, (_, i) => `b${i}=upper(a."${i}")`);
  expect(await failureOf(6, copies)).toMatch(/needs more .*512(\.0)? MiB/);
  expect(await failureOf(7, copies)).toMatch(/longer than 8,000,000/);
  for (const many of ['b=mvappend(a, a)', 'n=mvrange(0, 99), b=mvmap(n, a)'])
    expect(await failureOf(6, many)).toMatch(/longer than 8,000,000/);
  expect(await server.results('| makeresults | stats count')).toEqual([{ count: '1' }]);
});

test('errors are reported as Splunk reports them', async () => {
  const server = await serverWithEvents(1);
  const errorOf = async (call) => {
    const { status, json } = await call;
    return `${status} ${json.messages[0].type} ${json.messages[0].text}`;
  };
  expect(await errorOf(server.call(JOBS, { token: null }))).toBe('401 ERROR Unauthorized');
  expect(await errorOf(server.call(JOBS, { token: 'wrong' }))).toBe('401 WARN call not properly authenticated');
  expect(await errorOf(server.form('/services/auth/login', { password: 'wrong' }))).toBe('401 WARN Login failed');
  expect(await errorOf(server.call(`${JOBS}/..%2F..%2Ftokens.json`))).toBe('404 FATAL Unknown sid.');
  expect(await errorOf(server.call('/services/data/inputs'))).toMatch(/^404 FATAL Not Found\. .*search\/jobs/);
  for (const path of [JOBS, `${JOBS}/export`])
    expect(await errorOf(server.form(path, { search: 'search * | statz' }))).toMatch(/^400 FATAL .*statz/);
  for (const params of [
    { earliest_time: 'noon-ish' },
    { output_mode: 'json_tree' },
    { count: 'many' },
    { now: '5' },
    { search_mode: 'realtime' },
    { earliest_time: '1', time_format: '%v%i' },
    { search: '' },
  ])
    expect(await errorOf(server.oneshot('search *', params))).toMatch(/^400 FATAL/);
});

test('a runaway search holds up nothing else, and can be cancelled, finalized or timed out', async () => {
  const server = await serverWithEvents(1);
  const state = async (sid) => (await server.call(`${JOBS}/${sid}`)).json.entry?.[0].content;
  for (const id of ['cancel', 'finalize']) expect((await server.form(JOBS, { search: RUNAWAY, id })).status).toBe(201);
  expect((await server.call(`${JOBS}/cancel/results`)).status).toBe(204);
  expect((await server.post([{ event: 'meanwhile' }])).status).toBe(200);
  expect(await server.texts('meanwhile')).toEqual(['meanwhile']);

  for (const action of ['cancel', 'finalize']) await server.form(`${JOBS}/${action}/control`, { action });
  expect(await state('cancel')).toBeUndefined();
  expect(await state('finalize')).toMatchObject({ isDone: true, isFinalized: true, isFailed: false });
  expect((await server.call('/metrics')).text).toMatch(/^logidx_searches_running 0$/m);
  await server.form(`${JOBS}/finalize/control`, { action: 'setttl', ttl: 1 });
  await expect.poll(async () => (await server.call(JOBS)).json.entry, PATIENCE).toEqual([]);

  const strict = await serveHere({ searchTimeout: 0.1 });
  expect((await strict.oneshot(RUNAWAY)).json.messages[0].text).toMatch(/stopped at its time limit/);
});

test('searches past the limit wait their turn', async () => {
  const stored = () => shared.metric('events_total');
  const before = await stored();
  const server = await serverWithEvents(10);
  const counts = await Promise.all(Array.from({ length: 30 }, () => server.results('search * | stats count')));
  expect(counts).toEqual(Array(30).fill([{ count: '10' }]));
  expect(await stored()).toBe(before + 10);
});

test('a job that must wait its turn is made at once, and says that it is queued', async () => {
  const server = await shared.tenant();
  const start = async (search) => (await server.form(JOBS, { search })).json.sid;
  const state = async (sid) => (await server.call(`${JOBS}/${sid}`)).json.entry[0].content.dispatchState;
  const [first, ...others] = await Promise.all(Array.from({ length: 8 }, () => start(RUNAWAY)));
  const last = await start('| makeresults');
  expect([await state(first), await state(last)]).toEqual(['RUNNING', 'QUEUED']);
  const cancel = (sid) => server.call(`${JOBS}/${sid}`, { method: 'DELETE' });
  await cancel(first);
  await expect.poll(() => state(last), PATIENCE).toBe('DONE');
  await Promise.all(others.map(cancel));
});

test('results with too many different fields for a table are refused as one, and given as JSON', async () => {
  const server = await shared.tenant();
  const pairs = (from) => Array.from({ length: 100 }, (_, i) => `key${from + i}=1`).join(' ');
  await server.post(Array.from({ length: 101 }, (_, n) => ({ event: pairs(n * 100) })));
  expect((await server.oneshot('*', { output_mode: 'csv' })).text).toMatch(/too many for a table/);
  expect((await server.oneshot('*', { output_mode: 'csv', f: 'key10000', count: 1 })).text).toBe('key10000\n1\n');
  expect(await server.results('*')).toHaveLength(101);
});

test('a job keeps every result, unless max_count is given', async () => {
  const server = await shared.tenant();
  const last = async (rows, params) => {
    const search = `| makeresults count=${rows} | eval n=1 | table n`;
    const { sid } = (await server.form(JOBS, { search, exec_mode: 'blocking', ...params })).json;
    return (count) => server.call(`${JOBS}/${sid}/results?output_mode=csv&offset=${rows - 2}&count=${count}`);
  };
  const many = await last(shortOrSoak(50_001, 500_001));
  expect([(await many(0)).text, (await many(1)).text]).toEqual(['n\n1\n1\n', 'n\n1\n']);
  expect((await (await last(5, { max_count: 4 }))(0)).text).toBe('n\n1\n');
  expect((await (await last(5, { max_count: 0 }))(0)).text).toBe('n\n1\n1\n');
});

test('with no count, a reply has every result or says that it has not', async () => {
  const server = await serverWithEvents();
  const search = '* | table _raw';
  const { sid } = (await server.form(JOBS, { search, exec_mode: 'blocking' })).json;
  for (const ask of [
    (output_mode) => server.form(JOBS, { search, exec_mode: 'oneshot', output_mode }),
    (output_mode) => server.form(`${JOBS}/${sid}/results`, { output_mode }),
    (output_mode) => server.form(`${JOBS}/${sid}/results_preview`, { output_mode }),
  ]) {
    for (const mode of ['csv', 'raw']) expect((await ask(mode)).text.match(/kind=/g)).toHaveLength(250);
    for (const mode of ['json', 'json_rows', 'json_cols', 'xml']) {
      const { text } = await ask(mode);
      expect([text.match(/kind=/g).length, text]).toEqual([100, expect.stringMatching(/WARN.* 100 .*count/)]);
    }
  }
  expect((await server.form(`${JOBS}/${sid}/results`, { count: 100 })).json.messages).toEqual([]);
});

test('a job fails at its size limit, and says how to get its results', async () => {
  const server = await shared.tenant();
  // Each quote counts as its escape, so the limit is reached with few bytes.
  const search = `| makeresults count=30 | eval a="\\"\\"\\"\\"", ${tenfolds(6)} | table a`;
  const { sid } = (await server.form(JOBS, { search, exec_mode: 'blocking' })).json;
  const { status, text } = await server.call(`${JOBS}/${sid}/results?output_mode=csv`);
  expect([status, text]).toEqual([400, expect.stringMatching(/more than the 512 MiB.*Export them/)]);
});

test('an incomplete answer says so, and its CSV is broken off, in HTTP/1.0 too', async () => {
  const server = await serverWithEvents();
  const { index } = server;
  await ingestHere(server.cwd, [scratch({ 'old.log': '2020-03-14T09:00:00Z old\n' })], { index });
  await run(server.cwd, ['freeze', '--before', '2021-01-01', '--index', index]);
  const { sid } = (await server.form(JOBS, { search: '*', exec_mode: 'blocking' })).json;
  const page = `${JOBS}/${sid}/results?count=1&f=n`;
  expect((await server.call(page)).json.messages).toEqual([{ type: 'ERROR', text: expect.stringContaining('frozen') }]);
  await expect(server.call(`${page}&output_mode=csv`)).rejects.toThrow('terminated');
  await expect(server.call(`${page}&output_mode=raw`)).rejects.toThrow('terminated');
  const socket = connect({ port: server.port, host: '127.0.0.1', allowHalfOpen: true });
  socket.write(`GET ${page}&output_mode=csv&offset=999 HTTP/1.0\r\nAuthorization: Splunk ${server.token}\r\n\r\n`);
  // Node may take a reset that comes with the last bytes for an end. Only after a reset does the next write fail.
  const wasReset = new Promise((resolve) =>
    socket
      .on('error', resolve)
      .on('end', () => socket.write('.', resolve))
      .resume(),
  );
  expect(await wasReset).toMatchObject({ code: expect.stringMatching(/ECONNRESET|EPIPE/) });
});

test('a row too large to send fails its search, by every route, and a large one does not', async () => {
  const server = await shared.tenant();
  const wide = (copies) =>
    `| makeresults | eval a="xxxxx", ${tenfolds(6)}, ${Array.from({ length: copies }, (_, i) => `b${i}=a`)}`;
  const question = { name: 'search', request: { query: wide(14), direction: -1, limit: 1 } };
  for (const { text } of [
    await server.oneshot(wide(14)),
    await server.form(`${JOBS}/export`, { search: wide(14) }),
    await server.call('/logidx/v1/search', { body: JSON.stringify({ query: wide(14) }) }),
    await server.call('/logidx/v1/ask', { body: JSON.stringify(question) }),
  ])
    expect(text.slice(0, 1000)).toMatch(/larger than the 64(\.0)? MiB/);
  expect((await server.results(wide(1)))[0].b0).toHaveLength(5_000_000);
  const names = `| makeresults count=4 | streamstats count as n | eval a="xxxxx", ${tenfolds(6)}, a=a.n, {a}=1 | fields - a`;
  expect((await server.oneshot(names)).text.slice(0, 1000)).toMatch(/names of the results' fields/);
});

test('clients that do not read their large results get no more than a share of memory', async () => {
  const server = await shared.tenant();
  const search = `| makeresults | eval n=1, a="\\"\\"\\"\\"\\"", ${tenfolds(6)}, b=a`;
  const { sid } = (await server.form(JOBS, { search, exec_mode: 'blocking' })).json;
  const path = `${JOBS}/${sid}/results?output_mode=json`;
  const stalled = [];
  for (let i = 0; i < 2; i++) {
    const reading = get(server.url + path, { headers: { authorization: `Splunk ${server.token}` } });
    stalled.push((await once(reading, 'response'))[0].on('error', () => {}));
  }
  const status = async () => (await server.call(`${path}&f=n`)).status;
  expect(await status()).toBe(503);
  expect(await server.results('| makeresults | stats count')).toEqual([{ count: '1' }]);
  for (const reply of stalled) reply.destroy();
  await expect.poll(status, PATIENCE).toBe(200);
});
