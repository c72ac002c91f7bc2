import { appendFileSync, mkdirSync, readdirSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { launch, run, startServer } from '../server/support.js';
import { jsonLines } from '../support/cli.js';
import { onPosix } from '../support/posix.js';
import { scratch } from '../support/scratch.js';
import { alertsToml, eventually, SECRET, startReceiver } from './support.js';

const line = (text, time = new Date().toISOString()) => `${time} ${text}\n`;

async function withAlerts(...alerts) {
  const receiver = await startReceiver();
  const cwd = scratch({ 'logs/app.log': line('ERROR old') });
  await run(cwd, ['ingest', 'logs']);
  const configure = (...all) =>
    writeFileSync(
      join(cwd, '.logidx/logidx.toml'),
      alertsToml(...all.map((alert) => ({ webhook: receiver.url, ...alert }))),
    );
  configure(...alerts);
  const watch = async (...paths) => {
    const running = launch(cwd, ['watch', ...paths]);
    await eventually(() => running.stderr).toContain('Watching');
    return running;
  };
  const listed = async () => jsonLines((await run(cwd, ['alerts', '--format', 'json'])).stdout);
  return {
    cwd,
    receiver,
    configure,
    watch,
    listed,
    add: (...parts) => appendFileSync(join(cwd, 'logs/app.log'), line(...parts)),
  };
}

test('each new event is posted once, however late, through a failed delivery, a kill and a merge', async () => {
  const { cwd, receiver, watch, listed, add } = await withAlerts({ name: 'errors', search: '_level=error' });
  const first = await watch('logs');
  add('ERROR a');
  add('INFO calm');
  add('ERROR late', '2020-01-01T00:00:00.000Z');
  await eventually(() => receiver.words('errors')).toEqual(['a', 'late']);

  receiver.status = 503;
  add('ERROR b');
  await eventually(listed).toMatchObject([
    { undelivered: 1, problems: ['The webhook answered 503 Service Unavailable.'] },
  ]);
  await first.end('SIGKILL');
  add('ERROR c');
  await run(cwd, ['ingest', 'logs']);
  await run(cwd, ['maintain']);
  receiver.status = 200;
  const second = await watch('logs');
  add('ERROR d');
  await eventually(() => receiver.words('errors')).toEqual(['a', 'b', 'c', 'd', 'late']);
  await eventually(listed).toMatchObject([{ state: 'calm', undelivered: 0, problems: [] }]);
  expect(receiver.words('errors')).toHaveLength(5);
  expect(first.stderr + second.stderr + JSON.stringify(await listed())).not.toContain(SECRET);
});

test('a server runs thresholds, windows and throttles, notices a quiet log, and follows edits', async () => {
  const threshold = { name: 'many', search: 'boom | stats count | where count>2' };
  const { cwd, receiver, configure, listed } = await withAlerts(
    threshold,
    { name: 'recent', search: 'boom', window: '1h', throttle: '1h' },
    { name: 'held', search: 'boom', throttle: '5s' },
    { name: 'quiet', search: 'heartbeat', window: '1m', when: 'no results', throttle: '1h' },
  );
  const server = await startServer({ cwd });
  await server.post([{ event: 'boom 1' }, { event: 'boom stale', time: 1000 }]);
  await eventually(() => receiver.words('held')).toEqual(['1', 'stale']);
  await eventually(() => receiver.words('recent')).toEqual(['1']);
  await server.post([2, 3, 4].map((n) => ({ event: `boom ${n}` })));
  await eventually(() => receiver.words('held')).toEqual(['1', '2', '3', '4', 'stale']);
  await eventually(() => receiver.of('many').map(({ rows }) => rows)).toEqual([
    [{ count: expect.stringMatching(/^[35]$/) }],
  ]);
  expect(receiver.of('quiet').map(({ text }) => text)).toEqual(['quiet: no results in the last 1m']);
  const [first, second] = receiver.of('held').map(({ time }) => Date.parse(time));
  expect([second > first, receiver.of('recent').length]).toEqual([true, 1]);
  expect((await listed())[1]).toMatchObject({ name: 'recent', state: 'throttled', results: 4 });

  configure(threshold, { name: 'added', search: 'boom' });
  await server.post([{ event: 'boom 5' }]);
  await eventually(() => receiver.words('added')).toContain('5');
  expect(receiver.words('added')).not.toContain('1');
});

test('a failed or incomplete search is posted as that, and its events are not lost', async () => {
  const { cwd, receiver, watch, listed, add } = await withAlerts(
    { name: 'typo', search: 'x | frob' },
    { name: 'made', search: '| makeresults' },
    { name: 'quiet', search: 'ERROR', window: '1h', when: 'no results' },
    { name: 'errors', search: 'ERROR' },
  );
  const starting = await watch();
  await starting.end('SIGKILL');
  add('ERROR new');
  await run(cwd, ['ingest', 'logs']);
  const buckets = join(cwd, '.logidx/indexes/main/buckets');
  mkdirSync(join(cwd, 'away'));
  const ids = readdirSync(buckets);
  for (const id of ids) renameSync(join(buckets, id), join(cwd, 'away', id));
  await watch();
  await eventually(async () => (await listed()).map(({ state }) => state)).toEqual(Array(4).fill('failed'));
  await eventually(() => new Set(receiver.posts.map(({ alert, status }) => `${alert} ${status}`))).toEqual(
    new Set(['typo failed', 'made failed', 'quiet failed', 'errors failed']),
  );
  expect(receiver.of('typo', 'failed')[0].text).toMatch(/^typo: the search failed\n.*\nThere is no command "frob"/);
  expect(receiver.of('made', 'failed')[0].error).toContain('Give the alert a window');
  for (const id of ids) renameSync(join(cwd, 'away', id), join(buckets, id));
  await eventually(() => receiver.words('errors')).toEqual(['new']);
  expect(receiver.of('errors', 'failed')).toHaveLength(1);
});

onPosix('of two processes one runs the alerts, and the other takes over', async () => {
  const { receiver, watch, add } = await withAlerts({ name: 'errors', search: 'ERROR' });
  const first = await watch();
  const second = await watch('logs');
  await eventually(() => second.stderr).toContain('Another logidx is running them');
  add('ERROR a');
  await eventually(() => receiver.words('errors')).toEqual(['a']);
  expect(await first.end('SIGTERM')).toBe(0);
  add('ERROR b');
  await eventually(() => receiver.words('errors')).toEqual(['a', 'b']);
});

test('a test posts log text as text, changes no state, and never prints the URL', async () => {
  const { cwd, receiver, configure, listed, add } = await withAlerts();
  const alert = { name: 'errors', search: 'channel', every: '5m' };
  configure({ ...alert, webhook: receiver.url.replace('//', `//ann:${SECRET}%40@`) });
  add('ERROR ``` <!channel> <http://a|b> \x1b[2J');
  await run(cwd, ['ingest', 'logs']);
  const tested = await run(cwd, ['alerts', 'test', 'errors']);
  expect(tested).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(/^Test of errors: 1 result in the last 5m. It would fire.\n[^\x1b]*$/),
  });
  expect(receiver.posts).toMatchObject([
    { test: true, count: 1, text: expect.stringMatching(/\n```\n[^`<\x1b]*&lt;!channel&gt;[^`<\x1b]*\n```$/) },
  ]);
  expect(receiver.headers.authorization).toBe(`Basic ${btoa(`ann:${SECRET}@`)}`);
  expect(await listed()).toMatchObject([{ state: 'not running', to: ['webhook'], undelivered: 0 }]);

  receiver.status = 302;
  const closed = await startReceiver();
  for (const [webhook, message] of [
    [receiver.url, 'The webhook answered 302 Found.'],
    [closed.url.replace('http:', 'https:'), 'The webhook could not be reached'],
    [`hooks.example/${SECRET}`, 'line 3: "webhook" must be a URL'],
  ]) {
    configure({ name: 'errors', search: 'x', webhook });
    const { status, stdout, stderr } = await run(cwd, ['alerts', 'test', 'errors']);
    expect([status, stderr]).toEqual([2, expect.stringContaining(message)]);
    expect(stdout + stderr).not.toMatch(new RegExp(`${SECRET}|127.0.0.1`));
  }
});

test.each([
  ['', 'has no alerts'],
  ['[[alert]]\nname = "a"\nsearch = "x"\nevery = "1m"', 'has no "webhook" or "alertmanager"'],
  [alertsToml({ name: 'a', search: 'x', every: '5', webhook: 'http://localhost' }), '"every" must be a length of time'],
  [
    alertsToml(...Array(2).fill({ name: 'a', search: 'x', webhook: 'http://localhost' })),
    'two tables of the same name',
  ],
  [`[[alert]]\nwebhook = https://hooks.example/${SECRET}`, 'line 2'],
])('watch refuses settings with a remedy: %#', async (settings, message) => {
  const { status, stderr } = await run(scratch({ '.logidx/logidx.toml': settings }), ['watch']);
  expect([status, stderr]).toEqual([2, expect.stringContaining(message)]);
  expect(stderr).not.toContain(SECRET);
});

test('an alert that lacks a lookup, or would find what it collects, fails and is not calm', async () => {
  const { cwd, receiver, watch } = await withAlerts(
    { name: 'threats', search: 'threat=yes' },
    { name: 'loop', search: 'ERROR | collect index=summary' },
    { name: 'copies', search: 'ERROR index!=summary | collect index=summary' },
    { name: 'typo', search: 'eventtype=nope' },
    { name: 'totals', search: '| tstats count' },
  );
  appendFileSync(join(cwd, '.logidx/logidx.toml'), '[[fields]]\nlookup = "bad user OUTPUT threat"\n');
  const { status, stderr } = await run(cwd, ['config', 'check']);
  expect(status).toBe(2);
  expect(stderr).toMatch(/"typo": There is no event type.*"loop": .*index!=summary.*"totals": .*window/s);
  expect(stderr).not.toContain('copies');
  const running = await watch();
  await eventually(() => receiver.of('threats', 'failed')[0]?.error).toContain('bad');
  await eventually(() => receiver.of('loop', 'failed')[0]?.error).toContain('index!=summary');
  await running.end('SIGTERM');
});

test('delete names an alert that still holds rows', async () => {
  const { cwd, receiver, watch, listed, add } = await withAlerts({ name: 'errors', search: '_level=error' });
  receiver.status = 503;
  const running = await watch('logs');
  add('ERROR secret');
  await eventually(listed).toMatchObject([{ undelivered: 1 }]);
  await running.end('SIGTERM');
  expect((await run(cwd, ['delete', 'secret', '--yes'])).stderr).toContain('The alert errors has rows');
});
