import { once } from 'node:events';
import { connect } from 'node:net';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { PATIENCE } from '../support/cli.js';
import { serverForFile, startServer, TOKEN } from './support.js';

/** Node times headers by a clock that no test can set, so this makes each of the server's seconds 100 ms. */
const HURRY = `
  import http from 'node:http';
  const { createServer } = http;
  http.createServer = ({ headersTimeout, connectionsCheckingInterval, ...rest }, listener) => createServer(
    { ...rest, headersTimeout: headersTimeout / 10, connectionsCheckingInterval: connectionsCheckingInterval / 10 },
    listener,
  );`;

const server = serverForFile({ args: ['--syslog-tcp', '0'] });

test('a client that never ends its headers is closed, and others are served meanwhile', async () => {
  const server = await startServer({
    env: { NODE_OPTIONS: `--import=data:text/javascript,${encodeURIComponent(HURRY)}` },
  });
  const socket = connect(server.port, '127.0.0.1');
  socket.write('POST /services/collector HTTP/1.1\r\nHost: localhost\r\n');
  expect((await server.post([{ event: 'e' }])).status).toBe(200);
  expect(await text(socket)).toMatch(/^HTTP\/1.1 408/);
});

test('large bodies get 503 while too many are in hand, and are taken once those have gone', async () => {
  const most = Buffer.alloc(32 * 2 ** 20 - 1, ' ');
  const head = `POST /services/collector HTTP/1.1\r\nHost: localhost\r\nAuthorization: Splunk ${TOKEN}\r\n`;
  const unfinished = Array.from({ length: 4 }, () => connect(server.port, '127.0.0.1').on('error', () => {}));
  const hangUp = () => unfinished.map((socket) => socket.destroy());
  onTestFinished(() => void hangUp());
  for (const socket of unfinished) {
    socket.write(`${head}Content-Length: ${most.length + 1}\r\n\r\n`);
    if (!socket.write(most)) await once(socket, 'drain');
  }
  const large = async () => (await server.post([{ event: 'e'.repeat(100_000) }])).json.code;

  await expect.poll(large, PATIENCE).toBe(9);
  expect((await server.post([{ event: 'small' }])).status).toBe(200);
  hangUp();
  await expect.poll(large, PATIENCE).toBe(0);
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
  const search = (order) =>
    fetch(`${server.url}/logidx/v1/search`, {
      method: 'POST',
      body: JSON.stringify(order),
      headers: { authorization: `Splunk ${TOKEN}` },
    });
  const large = { query: 'absent', follow: true, unread: ' '.repeat(15 * 2 ** 20) };
  const running = [];
  while (running.length < 4) running.push(await search(large));
  expect([...running, await search(large)].map(({ status }) => status)).toEqual([200, 200, 200, 200, 503]);
  expect((await server.oneshot('absent')).status).toBe(200);
  for (const { body } of running) await body.cancel();
});
