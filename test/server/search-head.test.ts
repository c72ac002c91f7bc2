import { once } from 'node:events';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { text as textOf } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { LOGIDX_HEADER, LOGIDX_PROTOCOL } from '../../src/wire/hec.js';
import { PATIENCE, ROOT } from '../support/cli.js';
import { onPosix } from '../support/posix.js';
import { scratch } from '../support/scratch.js';
import { inTerminal, inUi } from '../support/terminal.js';
import { ingestHere } from './in-process.js';
import { freePort, launch, run, serverForFile, TOKEN } from './support.js';

const server = serverForFile({
  async prepare(cwd) {
    mkdirSync(`${cwd}/.logidx`);
    // A merge between two searches would change the funnel.
    writeFileSync(`${cwd}/.logidx/logidx.toml`, '[macros]\nbobs = "error user=bob"\n[index.main]\nmerge = false\n');
    writeFileSync(`${cwd}/odd.log`, '2026-03-14T09:00:00Z stray \xff byte \xe2\x80\xa8 here\n', 'latin1');
    await ingestHere(cwd, [join(ROOT, 'sample-logs'), 'odd.log']);
  },
});

const untimed = (text) =>
  text.replace(/ +(over )?([\d,]+ \w+) in [\d.]+ m?s/g, ' $1$2').replace(/in [\d.]+ m?s|"milliseconds":\d+/g, '');

test('search --server prints what the same search prints beside the store', async () => {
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

onPosix('posted events can be followed, and have neighbours', async () => {
  const { post, token } = await server.tenant();
  const env = { LOGIDX_TOKEN: token };
  const follower = launch(scratch(), ['search', '--server', server.url, '--follow', 'two'], { env });
  for (const event of ['one', 'two', 'three', 'four'])
    await post([
      { event, source: 'app' },
      { event: 'other', source: 'else' },
    ]);
  await expect.poll(() => follower.stdout, PATIENCE).toBe('two\n');
  expect(await follower.end('SIGINT')).toBe(0);
  expect((await run(scratch(), ['search', '--server', server.url, 'two', '-C', '1'], { env })).stdout).toBe(
    'one\ntwo\nthree\n',
  );
});

test('a wrong URL or token is explained', async () => {
  const said = async (url, LOGIDX_TOKEN) =>
    (await run(scratch(), ['search', '--server', url, '*'], { env: { LOGIDX_TOKEN } })).stderr;
  expect(await said(server.url, undefined)).toMatch(/There is no token/);
  expect(await said(server.url, 'wrong')).toMatch(/does not accept the token/);
  expect(await said(server.url.replace('http', 'https'), TOKEN)).toMatch(/does not speak TLS/);
  expect(await said(`http://127.0.0.1:${await freePort()}`, TOKEN)).toMatch(/Cannot reach/);
});

test('a reply that a proxy has cut short at the end of a line is not taken for the answer', async () => {
  const { post, call } = await server.tenant();
  await post([{ event: 'e' }]);
  const proxy = createServer(async (request, reply) => {
    const answer = await call(request.url, { body: await textOf(request) });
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
  const { index, token } = await server.tenant();
  const cwd = scratch({ 'old.log': '2020-03-14T09:00:00Z error\n' });
  await ingestHere(server.cwd, [`${cwd}/old.log`], { index });
  await run(server.cwd, ['freeze', '--before', 'now', '--index', index]);
  const { status, stderr } = await run(cwd, ['search', '--server', server.url, 'error'], {
    env: { LOGIDX_TOKEN: token },
  });
  expect([status, stderr]).toEqual([2, expect.stringContaining("on the server's store: logidx thaw error\n")]);
});

test('raw text that takes several frames arrives whole', async () => {
  const { post, token } = await server.tenant();
  const events = ['é'.repeat(700_000), 'short', `x${'€'.repeat(500_000)}`];
  await post(events.map((event) => ({ event })));
  const { stdout } = await run(scratch(), ['search', '--server', server.url, '--oldest-first', '*'], {
    env: { LOGIDX_TOKEN: token },
  });
  expect(Buffer.from(stdout, 'latin1').toString() === `${events.join('\n')}\n`).toBe(true);
});
