import { once } from 'node:events';
import { appendFileSync, existsSync, renameSync, writeFileSync } from 'node:fs';
import { createServer, request as httpRequest } from 'node:http';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { gunzipSync } from 'node:zlib';
import { expect, onTestFinished, test } from 'vitest';
import { jsonLines, PATIENCE, ROOT } from '../support/cli.js';
import { onPosix } from '../support/posix.js';
import { asText, logLines, scratch } from '../support/scratch.js';
import { shortOrSoak } from '../support/soak.js';
import { ingestHere, serveHere } from './in-process.js';
import { sharedServer } from './shared-server.js';
import { freePort, grant, launch, run } from './support.js';

const ONE_OF_EACH = [
  'deploys.csv',
  'bastion',
  'ledger/ledger-2026-03-11.log',
  'nginx/access-2026-03-11.log',
  'payments/payments-2026-03-11.jsonl',
  'shop/shop-2026-03-11.log',
];
const server = sharedServer();

test('forwarded logs are searched just as ingested ones are', async () => {
  const server = await serveHere();
  const cwd = scratch({ 'журнал.log': Buffer.from('2026-03-14T09:00:00+02:00 stray \xff "byte"\n', 'latin1') });
  const paths = [
    ...shortOrSoak(ONE_OF_EACH, ['']).map((name) => join(ROOT, 'sample-logs', name)),
    ...['iis-w3c', 'same-header', 'journald-json', 'java-trace'].map((name) => join(ROOT, 'test/cases', name, 'input')),
    'журнал.log',
  ];
  const forward = () => run(cwd, ['forward', ...paths, '--to', server.url, '--once']);
  expect((await forward()).status).toBe(0);
  expect((await forward()).stderr).toMatch(/Sent 0 events/);
  expect(existsSync(join(cwd, '.logidx'))).toBe(false);
  await ingestHere(cwd, paths);

  for (const args of [
    ['*', '--format', 'json'],
    ['stray'],
    ['* | stats count by date_hour'],
    ['error user=bob', '-C', '1', '-H'],
  ]) {
    const [sent, ingested] = await Promise.all([server.cwd, cwd].map((where) => run(where, ['search', ...args])));
    expect(sent.stdout).not.toBe('');
    expect(sent.stdout === ingested.stdout, args.join(' ')).toBe(true);
  }
});

onPosix('it rides out an outage and a rotation', async () => {
  const [port, cwd] = [await freePort(), scratch({ 'logs/app.log': asText(logLines('app', 0, 50)) })];
  const forwarder = launch(cwd, ['forward', 'logs', '--to', `http://127.0.0.1:${port}`]);
  await expect.poll(() => forwarder.stderr, PATIENCE).toMatch(/Cannot reach .* tried again/);
  appendFileSync(join(cwd, 'logs/app.log'), asText(logLines('app', 50, 10)));
  renameSync(join(cwd, 'logs/app.log'), join(cwd, 'logs/app.log.1'));
  writeFileSync(join(cwd, 'logs/app.log'), asText(logLines('app', 60, 10)));

  const server = await serveHere({ port });
  await expect.poll(() => server.texts(), PATIENCE).toEqual(logLines('app', 0, 70));
  expect(await forwarder.end('SIGTERM')).toBe(0);
  expect(forwarder.stderr).toMatch(/taking events again/);
});

test.each([0, 100])('when an event grows after it was sent, only the rest is sent (after %i lines)', async (before) => {
  const cwd = scratch({ 'app.log': asText(logLines('app', 0, before)) });
  const failure = '2026-03-15T00:00:00Z ERROR failed';
  for (const more of [`${failure}\n`, '\tat one\n\n\tat tw', `o\n\tat three\n${failure} again\n`]) {
    appendFileSync(join(cwd, 'app.log'), more);
    await run(cwd, ['forward', 'app.log', '--to', server.url, '--once', '--index', server.index]);
  }
  expect((await server.texts()).slice(before)).toEqual([
    failure,
    '\tat one\n\n\tat tw',
    'o\n\tat three',
    `${failure} again`,
  ]);
});

test('a rejected request ends it with the cause, and the checkpoint stays', async () => {
  const cwd = scratch({ 'app.log': asText(logLines('app', 0, 3)) });
  const forward = (LOGIDX_TOKEN) =>
    run(cwd, ['forward', 'app.log', '--to', server.url, '--once', '--index', server.index], { env: { LOGIDX_TOKEN } });
  const tokenFor = (index) => grant(server.cwd, index, 'ingest', { indexes: [index] });
  expect(await forward('wrong')).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(/does not accept the token/),
  });
  expect((await forward(await tokenFor('db'))).stderr).toMatch(/Incorrect index/);
  expect((await forward(await tokenFor(server.index))).status).toBe(0);
  expect(await server.texts()).toEqual(logLines('app', 0, 3));
});

test('a --state that is a store of events, a file or a folder in use is refused, and named as the cause', async () => {
  const cwd = scratch({ 'logs/app.log': asText(logLines('app', 0, 3)) });
  await ingestHere(cwd, ['logs']);
  for (const state of ['.logidx', 'logs', 'logs/app.log'])
    expect(await run(cwd, ['forward', 'logs', '--to', server.url, '--once', '--state', state]), state).toMatchObject({
      status: 2,
      stderr: expect.stringMatching(/Give --state a new or empty folder/),
    });
});

test("another collector gets only Splunk's members, and its acknowledgement is waited for", async () => {
  const [bodies, replies] = [
    [],
    [
      [503, { text: 'Server is busy', code: 9 }],
      [200, { code: 0, ackId: 4 }],
      [200, { acks: { 4: false } }],
      [200, { acks: { 4: true } }],
    ],
  ];
  const collector = createServer(async (request, reply) => {
    const body = await buffer(request);
    if (request.url.endsWith('/event')) bodies.push(jsonLines(String(gunzipSync(body))));
    const [status, said] = request.url.endsWith('/health') ? [200, { code: 17 }] : replies.shift();
    reply.writeHead(status).end(JSON.stringify(said));
  });
  await once(collector.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void collector.close());
  const event = '2026-03-14T00:00:00.5Z says ,"logidx_source":1';
  const cwd = scratch({ 'app.log': `${event}\n` });

  const to = `http://127.0.0.1:${collector.address().port}/services/collector`;
  expect((await run(cwd, ['forward', 'app.log', '--to', to, '--once', '--host', 'h'])).status).toBe(0);
  expect(bodies).toEqual(
    Array(2).fill([{ time: 1773446400.5, host: 'h', source: join(cwd, 'app.log'), sourcetype: 'text', event }]),
  );
  expect(replies).toEqual([]);
});

test('behind a proxy that limits bodies and then raises its limit, each line still arrives once', async () => {
  const lines = logLines('app', 0, 300);
  const cwd = scratch({ 'app.log': asText(lines) });
  let [maxBytes, passed, first] = [1500, 0, undefined];
  const proxy = createServer((request, reply) => {
    const { url, method, headers } = request;
    if (Number(headers['content-length']) > maxBytes) return reply.writeHead(413).end();
    const onward = httpRequest(server.url + url, { method, headers }, (answer) => {
      // The second batch is stored, and the forwarder dies before it hears so.
      if (method === 'POST' && ++passed === 2) answer.resume().on('end', () => first.end('SIGKILL'));
      else answer.pipe(reply.writeHead(answer.statusCode, answer.headers));
    });
    request.pipe(onward);
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void proxy.close());
  const words = ['forward', 'app.log', '--to', `127.0.0.1:${proxy.address().port}`, '--once', '--index', server.index];

  first = launch(cwd, words);
  expect(await first.exit).toBe('SIGKILL');
  expect((await server.texts()).length).toBeLessThan(lines.length);
  maxBytes = Number.POSITIVE_INFINITY;
  expect((await run(cwd, words)).status).toBe(0);
  expect(await server.texts()).toEqual(lines);
});
