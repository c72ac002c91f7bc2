import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { open } from '../../src/index.js';
import { revokeToken } from '../../src/server/auth/token-file.js';
import { jsonLines, PATIENCE } from '../support/cli.js';
import { asText, logLines, scratch } from '../support/scratch.js';
import { ingestHere, serveHere } from './in-process.js';
import { grant, launch, run, startServer, TOKEN } from './support.js';

const revoke = async (cwd, name) => revokeToken((await open(`${cwd}/.logidx`)).folder, name);

test('the first start makes a token, shows it once and keeps only its hash', async () => {
  const first = await startServer({ env: { LOGIDX_TOKEN: undefined } });
  const [, token] = /LOGIDX_TOKEN=(\S+)/.exec(first.stderr);
  expect(first.url).toMatch(/^http:\/\/127\.0\.0\.1:/);
  expect(readFileSync(`${first.cwd}/.logidx/tokens.json`, 'utf8')).not.toContain(token);
  await expect(serveHere({ cwd: first.cwd })).rejects.toThrow(/Another logidx is serving/);
  await expect(serveHere({ port: first.port })).rejects.toThrow(/it is in use/);
  await first.end('SIGTERM');

  const second = await serveHere({ cwd: first.cwd, token: undefined });
  expect([second.newToken, second.stderr]).toEqual([undefined, '']);
  expect((await second.post([{ event: 'hello' }], { token })).status).toBe(200);
  for (const path of [
    '/other',
    '/metrics',
    '/services/server/info',
    '/services/search/jobs',
    '/servicesNS/-/-/search/v2/jobs/export?search=*',
  ])
    expect((await second.call(path, { token: null })).status, path).toBe(401);
  for (const path of [
    '/logidx/v1/search',
    '/logidx/v1/ask',
    '/services/receivers/simple',
    '/services/collector/ack',
    '/services/collector/raw',
  ])
    expect((await second.call(path, { token: null, body: '{}' })).status, path).toBe(401);
});

test('a token does only what it was made for, until it is revoked', async () => {
  const server = await serveHere();
  const sender = await server.addToken('sender', '--can', 'ingest', '--index', 'web', '--index', 'db');
  const reader = await grant(server.cwd, 'reader', 'search');
  const code = async (envelope, token) => (await server.post([{ event: 'e', ...envelope }], { token })).json.code;
  expect([
    await code({}, sender),
    await code({ index: 'db' }, sender),
    await code({ index: 'main' }, sender),
    await code({}, reader),
  ]).toEqual([0, 0, 7, 4]);
  expect((await server.call('/services/receivers/simple', { body: 'e', token: reader })).status).toBe(403);
  expect((await server.oneshot('search *', {}, { token: sender })).status).toBe(403);
  expect(await server.results('* | table index source', { token: reader })).toEqual(
    ['db', 'web'].map((index) => ({ index, source: 'http:sender' })),
  );

  for (const search of [
    '* | outputlookup x.csv',
    '* [ search * | outputlookup x.csv ]',
    '* | map search="search * | outputlookup x.csv"',
  ])
    expect((await server.oneshot(search, {}, { token: reader })).text).toMatch(/may only read/);
  expect(existsSync(`${server.cwd}/.logidx/lookups/x.csv`)).toBe(false);
  expect(await server.results('* | table index | outputlookup x.csv')).toHaveLength(2);

  const { sid } = (await server.form('/services/search/jobs', { search: '*' })).json;
  expect((await server.call(`/services/search/jobs/${sid}`, { token: reader })).status).toBe(404);
  expect(
    jsonLines((await run(server.cwd, ['token', 'list', '--format', 'json'])).stdout).map(({ name }) => name),
  ).toEqual(['sender', 'reader']);

  const { sessionKey } = (await server.form('/services/auth/login', { password: reader })).json;
  const follower = launch(server.cwd, ['search', '--server', server.url, '--follow', '*'], {
    env: { LOGIDX_TOKEN: reader },
  });
  await expect.poll(() => follower.stdout, PATIENCE).toBe('e\ne\n');
  await run(server.cwd, ['token', 'revoke', 'reader']);
  for (const token of [reader, sessionKey]) expect((await server.oneshot('*', {}, { token })).status).toBe(401);
  expect([await follower.exit, follower.stderr]).toEqual([2, expect.stringMatching(/revoked/)]);
});

test('an empty --bind is refused, and not taken for every address', async () => {
  expect(await run(scratch(), ['serve', '--port', '0', '--bind', ''])).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(/Give an address/),
  });
});

test('while the tokens cannot be read, senders are told to wait, and a forwarder does', async () => {
  const server = await serveHere({ cwd: scratch({ 'app.log': asText(logLines('app', 0, 2)) }) });
  const token = await grant(server.cwd, 'edge', 'all');
  const path = `${server.cwd}/.logidx/tokens.json`;
  const sound = readFileSync(path);
  writeFileSync(path, '{');
  expect(await server.post([{ event: 'e' }], { token })).toMatchObject({ status: 503, json: { code: 9 } });
  expect((await server.oneshot('*', {}, { token })).status).toBe(503);
  expect(await server.texts()).toEqual([]);

  const env = { LOGIDX_TOKEN: token };
  const forwarder = launch(server.cwd, ['forward', 'app.log', '--to', server.url, '--once'], { env });
  await expect.poll(() => forwarder.stderr, PATIENCE).toMatch(/cannot read its tokens/);
  expect(server.stderr).toMatch(/tokens\.json is damaged/);
  writeFileSync(path, sound);
  expect(await forwarder.exit).toBe(0);
  expect(await server.texts()).toEqual(logLines('app', 0, 2));
  expect((await server.post([{ event: 'e' }], { token: 'wrong' })).status).toBe(403);
});

test('no way of asking shows anything of an index that the token lacks', async () => {
  const cwd = scratch({
    'open.log': asText(logLines('public', 0, 50)),
    'classified.log': asText(logLines('classified', 100, 50)),
  });
  await ingestHere(cwd, ['open.log'], { index: 'open' });
  await ingestHere(cwd, ['classified.log'], { index: 'vault' });
  const server = await serveHere({ cwd });
  const token = await grant(cwd, 'limited', 'search', { indexes: ['open'] });
  const vault = (await (await open(`${cwd}/.logidx`)).buckets()).find(({ index }) => index === 'vault');
  const secret = /classified|vault/;

  const searches = [
    '*',
    'index=* OR index=vault | stats count by source',
    '| makeresults | append [ search index=vault ]',
    '| makeresults | map search="search n=120"',
    '| dbinspect index=*',
    '| metadata type=sources index=*',
    '| walklex index=* type=term',
    '| tstats count where index=* by index',
  ].map((search) => (as) => server.oneshot(search, {}, as));
  const questions = Object.entries({
    words: { kind: 'term', prefix: 'class' },
    bucket: { id: vault.id },
    whyEmpty: { query: 'clasified' },
    hints: { query: 'classified lines=1', matched: 0, missingFields: true },
    search: { query: '*', direction: -1, limit: 200, wantsFunnel: true },
    neighbours: { host: '*', source: '*', line: 1, time: (1773446400 + 100) * 1e6, direction: 1, limit: 5 },
  }).map(
    ([name, request]) =>
      (as) =>
        server.call('/logidx/v1/ask', { body: JSON.stringify({ name, request }), ...as }),
  );
  const head = (as) =>
    server.call('/logidx/v1/search', {
      body: '{"query":"n=120","context":{"before":2,"after":2},"wantsFunnel":true}',
      ...as,
    });

  for (const ask of [...searches, ...questions, head]) {
    expect((await ask({})).text).toMatch(secret);
    const { status, text } = await ask({ token });
    expect(status).toBe(200);
    expect(text).not.toMatch(secret);
  }
});

test("a stored token in the server's own environment gains nothing, retires nothing, and can be revoked", async () => {
  const cwd = scratch();
  const token = await grant(cwd, 'reader', 'search');
  const main = await grant(cwd, 'main', 'all');
  const server = await serveHere({ cwd, token });
  expect((await server.post([{ event: 'e' }], { token: main })).status).toBe(200);
  expect((await server.post([{ event: 'e' }], { token })).status).toBe(403);
  expect((await server.oneshot('*', {}, { token })).status).toBe(200);
  await revoke(cwd, 'reader');
  expect((await server.oneshot('*', {}, { token })).status).toBe(401);
  await server.stop();
  await expect(serveHere({ cwd, token })).rejects.toThrow(/was revoked/);
});

test('LOGIDX_TOKEN retires the printed token for good, unless it is that token', async () => {
  const cwd = scratch();
  const status = async (server, token) => (await server.call('/services/server/info', { token })).status;
  const serveWith = async (token, check) => {
    const server = await serveHere({ cwd, token });
    await check(server);
    await server.stop();
  };
  const printed = await grant(cwd, 'main', 'all');
  const reader = await grant(cwd, 'reader', 'search');
  await serveWith(printed, async (server) => expect(await status(server, printed)).toBe(200));

  await serveWith(TOKEN, async (server) => {
    expect(server.stderr).toMatch(/printed earlier is revoked for good/);
    expect([await status(server, printed), await status(server, reader)]).toEqual([401, 200]);
    // A cluster's other nodes can add one at any time.
    expect(await status(server, await grant(cwd, 'main', 'all'))).toBe(401);
    await revoke(cwd, 'main');
  });
  await serveWith(undefined, async (server) =>
    expect([await status(server, printed), await status(server, server.newToken)]).toEqual([401, 200]),
  );
});

test('a limited token uses only the lookups granted to it, by every route', async () => {
  const cwd = scratch({
    '.logidx/lookups/salaries.csv': 'user,pay\nann,91000\n',
    '.logidx/lookups/teams.csv': 'user,team\nann,red\n',
    '.logidx/logidx.toml': '[macros]\npay = "lookup salaries user"\n[searches]\npay = "| inputlookup salaries"\n',
  });
  const server = await serveHere({ cwd });
  await server.post([{ event: 'user=ann', index: 'web' }]);
  const token = await server.addToken(...'some --can all --index web --lookup teams.csv --lookup salary'.split(' '));
  const none = await grant(cwd, 'none', 'all', { indexes: ['web'] });
  const anyIndex = await grant(cwd, 'any', 'all', { lookups: ['teams'] });

  for (const search of [
    '| inputlookup salaries',
    '| inputlookup strict=true salaries.CSV',
    '* | lookup salaries.csv user',
    '* | lookup salaries user | stats count by pay',
    '* | append [ inputlookup salaries ]',
    '* | map search="| inputlookup salaries"',
    '* | `pay`',
    '| savedsearch pay',
  ]) {
    expect((await server.oneshot(search)).text, search).toContain('91000');
    const request = { query: search, direction: -1, limit: 9 };
    for (const as of [{ token }, { token: none }, { token: anyIndex }]) {
      for (const { text } of [
        await server.oneshot(search, {}, as),
        await server.call('/logidx/v1/search', { body: JSON.stringify({ query: search }), ...as }),
        await server.call('/logidx/v1/ask', { body: JSON.stringify({ name: 'search', request }), ...as }),
      ]) {
        expect(text, search).toMatch(/may not use a lookup/);
        expect(text).not.toContain('91000');
      }
    }
  }
  const said = async (search) => (await server.oneshot(search, {}, { token })).text;
  expect(await said('| inputlookup absent')).toBe((await said('| inputlookup people')).replaceAll('people', 'absent'));
  for (const name of ['salarie', 'salary']) expect(await said(`| inputlookup ${name}`)).not.toContain('salaries');
  expect(await said('* | outputlookup salaries')).toMatch(/may not use a lookup/);
  expect(readFileSync(`${cwd}/.logidx/lookups/salaries.csv`, 'utf8')).toContain('91000');
  expect(await server.results('* | lookup teams user | table team | outputlookup salary', { token })).toEqual([
    { team: 'red' },
  ]);

  expect((await run(cwd, ['token', 'list', '--format', 'table'])).stdout).toMatch(
    /some +all +web +teams.csv, salary .*\nnone +all +web +- /,
  );
  expect((await run(cwd, ['token', 'add', 'x', '--can', 'search', '--lookup', '../x'])).stderr).toMatch(
    /cannot be granted/,
  );
});
