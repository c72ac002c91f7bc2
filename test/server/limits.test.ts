import { once } from 'node:events';
import http from 'node:http';
import { connect } from 'node:net';
import { PassThrough } from 'node:stream';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished, test, vi } from 'vitest';
import { BodyReader } from '../../src/server/body.js';
import { hecFailure } from '../../src/server/protocols/hec/status.js';
import { PATIENCE } from '../support/cli.js';
import { serveHere } from './in-process.js';
import { serverForFile, TOKEN } from './support.js';

const server = serverForFile({ args: ['--syslog-tcp', '0'] });

test('a client that never ends its headers is closed, and others are served meanwhile', async () => {
  // Node times headers by a clock that no test can set, so this makes each of the server's seconds 100 ms.
  const { createServer } = http;
  vi.spyOn(http, 'createServer').mockImplementationOnce(
    ({ headersTimeout, connectionsCheckingInterval, ...rest }, listener) =>
      createServer(
        { ...rest, headersTimeout: headersTimeout / 10, connectionsCheckingInterval: connectionsCheckingInterval / 10 },
        listener,
      ),
  );
  const server = await serveHere().finally(vi.restoreAllMocks);
  const socket = connect(server.port, '127.0.0.1');
  socket.write('POST /services/collector HTTP/1.1\r\nHost: localhost\r\n');
  expect((await server.post([{ event: 'e' }])).status).toBe(200);
  expect(await text(socket)).toMatch(/^HTTP\/1.1 408/);
});

test('large bodies get 503 while too many are in memory, and are accepted once those have gone', async () => {
  const bodies = new BodyReader();
  const begin = (bytes) => {
    const request = Object.assign(new PassThrough(), { headers: {} });
    request.write(bytes);
    return { request, outcome: bodies.with(request, () => 'taken').catch((error) => hecFailure(error).code) };
  };
  const post = (length) => {
    const { request, outcome } = begin(Buffer.alloc(length));
    request.end();
    return outcome;
  };
  const unfinished = Array(4)
    .fill(Buffer.alloc(32 * 2 ** 20 - 1))
    .map(begin);

  expect([await post(100_000), await post(1000)]).toEqual([9, 'taken']);
  for (const { request } of unfinished) request.destroy(new Error('aborted'));
  await Promise.all(unfinished.map(({ outcome }) => outcome));
  expect(await post(100_000)).toBe('taken');
});

test('a connection past the limit is closed, which is logged, and others are taken once there is room', async () => {
  const open = () => connect(server.syslogPort('tcp'), '127.0.0.1').on('error', () => {});
  const held = [];
  onTestFinished(() => held.forEach((socket) => void socket.destroy()));
  while (held.length < 1000) await once(held[held.push(open()) - 1], 'connect');
  expect(await text(open())).toBe('');
  await expect.poll(() => server.stderr, PATIENCE).toMatch(/syslog connections are being closed, because 1,000/);

  await text(held.pop().end());
  await text(open().end('<13>room\n'));
  await expect.poll(() => server.texts('source=tcp:*'), PATIENCE).toEqual(['<13>room']);
});

test('large queries get 503 while too many are running, and small ones do not', async () => {
  const body = Buffer.from(`{"query":"absent","follow":true}${' '.repeat(13 * 2 ** 20)}`);
  const search = () =>
    fetch(`${server.url}/logidx/v1/search`, { method: 'POST', body, headers: { authorization: `Splunk ${TOKEN}` } });
  const running = [];
  while (running.length < 4) running.push(await search());
  expect([...running, await search()].map(({ status }) => status)).toEqual([200, 200, 200, 200, 503]);
  expect((await server.oneshot('absent')).status).toBe(200);
  for (const reply of running) await reply.body.cancel();
});
