import { once } from 'node:events';
import { createServer } from 'node:http';
import { basename } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { stateFolderFor } from '../../src/client/forward/forward.js';
import { Client } from '../../src/client/http-client.js';
import { scratch } from '../support/scratch.js';
import { run, TOKEN } from './support.js';

vi.stubEnv('LOGIDX_TOKEN', TOKEN);

async function listen(answer) {
  const server = createServer(answer);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  return `127.0.0.1:${server.address().port}`;
}

test.each([
  ['localhost:8088', 'http://localhost:8088'],
  ['LOCALHOST:8088/services/collector', 'http://localhost:8088'],
  ['127.1:8088', 'http://127.0.0.1:8088'],
  ['[::1]:8088', 'http://[::1]:8088'],
  ['[::ffff:127.0.0.1]:8088', 'http://[::ffff:7f00:1]:8088'],
  ['logs.example:8088', 'https://logs.example:8088'],
  ['logs.example', 'https://logs.example'],
  ['logs.example:80', 'https://logs.example:80'],
  ['192.0.2.1:8088', 'https://192.0.2.1:8088'],
  ['127.0.0.1.example:8088', 'https://127.0.0.1.example:8088'],
  ['localhost.example:8088', 'https://localhost.example:8088'],
  ['logs.example:8088/localhost', 'https://logs.example:8088/localhost'],
  ['http://logs.example:8088', 'http://logs.example:8088'],
  ['https://localhost:8088', 'https://localhost:8088'],
])('%s means %s', (given, url) => {
  expect(new Client(given).url).toBe(url);
});

test.each([
  ['logs.example:8088', 'logs.example-8088-644d161a'],
  ['logs.example:443', 'logs.example-443-4289abdf'],
  ['logs.example:80', 'logs.example-875b3989'],
])('the state for %s is where version 0.1.0 kept it', (given, folder) => {
  expect(basename(stateFolderFor(new Client(given), undefined))).toBe(folder);
});

test('a redirect is not followed, and TLS to a plain server ends with the remedy', async () => {
  const asked = [];
  const elsewhere = await listen((request, reply) => reply.end(String(asked.push(request.url))));
  const first = await listen((_request, reply) => reply.writeHead(307, { location: `http://${elsewhere}/` }).end());
  const cwd = scratch({ 'app.log': 'line\n' });
  for (const command of [
    ['forward', 'app.log', '--once', '--to'],
    ['search', '*', '--server'],
  ]) {
    expect(await run(cwd, [...command, first])).toMatchObject({
      status: 2,
      stderr: expect.stringContaining(`redirects to http://${elsewhere}/`),
    });
    expect(await run(cwd, [...command, `https://${elsewhere}`])).toMatchObject({
      status: 2,
      stderr: expect.stringMatching(new RegExp(`does not speak TLS.*give the URL as http://${elsewhere}`, 's')),
    });
  }
  expect(asked).toEqual([]);
});
