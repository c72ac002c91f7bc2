import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { text as textOf } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { LOGIDX_HEADER, LOGIDX_PROTOCOL } from '../../src/server/hec/protocol.js';
import { PATIENCE, ROOT } from '../support/cli.js';
import { scratch } from '../support/scratch.js';
import { inTerminal, inUi } from '../support/terminal.js';
import { freePort, launch, run, startServer, TOKEN } from './support.js';

async function serverWithSamples() {
  const cwd = scratch({
    '.logidx/logidx.toml': '[macros]\nbobs = "error user=bob"\n',
    'odd.log': Buffer.from('2026-03-14T09:00:00Z stray \xff byte \xe2\x80\xa8 here\n', 'latin1'),
  });
  await run(cwd, ['ingest', join(ROOT, 'sample-logs'), 'odd.log']);
  return startServer({ cwd });
}

const untimed = (text) =>
  text.replace(/ +(over )?([\d,]+ \w+) in [\d.]+ m?s/g, ' $1$2').replace(/in [\d.]+ m?s|"milliseconds":\d+/g, '');

test('search --server prints what the same search prints beside the store', async () => {
  const server = await serverWithSamples();
  const elsewhere = scratch();
  const terms = join(scratch({ list: 'bob\nzzyzx\n' }), 'list');
  for (const args of [
    ['`bobs`'],
    ['stray'],
    ['stray', '--format', 'json', '--stats', 'json'],
    ['error', '--format', 'csv', '--oldest-first', '--limit', '700'],
    ['error user=bob', '-C', '2', '-H'],
    ['error | timechart span=1d count', '--tz', 'Asia/Tokyo', '--format', 'table'],
    ['--around', 'newest-1d', '--window', '1h'],
    ['--terms-from', terms, '| stats count by matched'],
    ['eror', '--why-empty'],
    ['* | stats cont'],
    ['| inputlookup missing.csv'],
  ]) {
    const outcomes = await Promise.all([
      run(server.cwd, ['search', ...args]),
      run(elsewhere, ['search', '--server', server.url, ...args]),
    ]);
    const [local, remote] = outcomes.map((outcome) => ({ ...outcome, stderr: untimed(outcome.stderr) }));
    expect(remote, args.join(' ')).toEqual(local);
  }

  const shown = [
    inTerminal(server.cwd, ['search', 'error']),
    inTerminal(elsewhere, ['search', '--server', server.url, 'error'], { env: { LOGIDX_TOKEN: TOKEN } }),
  ];
  await Promise.all(shown.map(({ exit }) => exit));
  expect(shown[1].screen()).toMatch(/by Bloom filter/);
  expect(untimed(shown[1].screen())).toBe(untimed(shown[0].screen()));
});

test('posted events can be followed, and have neighbours', async () => {
  const server = await startServer();
  const follower = launch(scratch(), ['search', '--server', server.url, '--follow', 'two']);
  for (const event of ['one', 'two', 'three', 'four'])
    await server.post([
      { event, source: 'app' },
      { event: 'other', source: 'else' },
    ]);
  await expect.poll(() => follower.stdout, PATIENCE).toBe('two\n');
  expect(await follower.end('SIGINT')).toBe(0);
  expect((await run(scratch(), ['search', '--server', server.url, 'two', '-C', '1'])).stdout).toBe('one\ntwo\nthree\n');
});

test('a wrong URL or token is explained', async () => {
  const server = await startServer();
  const said = async (url, LOGIDX_TOKEN) =>
    (await run(scratch(), ['search', '--server', url, '*'], { env: { LOGIDX_TOKEN } })).stderr;
  expect(await said(server.url, undefined)).toMatch(/There is no token/);
  expect(await said(server.url, 'wrong')).toMatch(/does not accept the token/);
  expect(await said(server.url.replace('http', 'https'), TOKEN)).toMatch(/does not speak TLS/);
  expect(await said(`http://127.0.0.1:${await freePort()}`, TOKEN)).toMatch(/Cannot reach/);
});

test('a reply that a proxy has cut short at the end of a line is not taken for the answer', async () => {
  const server = await startServer();
  await server.post([{ event: 'e' }]);
  const proxy = createServer(async (request, reply) => {
    const answer = await server.call(request.url, { body: await textOf(request) });
    reply.setHeader(LOGIDX_HEADER, LOGIDX_PROTOCOL).end(answer.text.replace(/^\{"kind":"end".*\n/m, ''));
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void proxy.close());
  expect(await run(scratch(), ['search', '--server', `127.0.0.1:${proxy.address().port}`, '*'])).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(/broke before the answer was whole/),
  });
});

test('ui --server searches and saves', async () => {
  const server = await serverWithSamples();
  const cwd = scratch();
  const ui = inUi(cwd, ['--server', server.url, '--query', '`bobs`'], { env: { LOGIDX_TOKEN: TOKEN } });
  await ui.shows(/user=bob/);
  await ui.press('s');
  await ui.press('\x15bob.log\r', /Saved/);
  expect(readFileSync(join(cwd, 'bob.log'), 'latin1')).toBe(
    (await run(server.cwd, ['search', '`bobs`', '--oldest-first'])).stdout,
  );
});

test("the thaw command that search --server gives is for the server's store", async () => {
  const server = await serverWithSamples();
  await run(server.cwd, ['freeze', '--before', 'now']);
  const { status, stderr } = await run(scratch(), ['search', '--server', server.url, 'error']);
  expect([status, stderr]).toEqual([2, expect.stringContaining("on the server's store: logidx thaw error\n")]);
});
