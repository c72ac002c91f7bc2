import { writeFileSync } from 'node:fs';
import splunk from 'splunk-sdk';
import { beforeAll, expect, test } from 'vitest';
import { grant, serverForFile, TOKEN } from './support.js';
import { all } from './xml.js';

const server = serverForFile();
const XML = { asIs: true };
const ATOM_TIME = expect.stringMatching(/^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d[+-]\d\d:\d\d$/);

beforeAll(async () => {
  writeFileSync(
    `${server.cwd}/.logidx/logidx.toml`,
    `[index.web]\nmax_size = "2GiB"\n[searches]\n"a/b <c>" = 'user="$who$" | stats count'\nerrors = "error | table n"\n`,
  );
  const events = (index) => [0, 1, 2].map((n) => ({ event: `error n=${n} user=u${n}`, time: 1773446400 + n, index }));
  await server.post([...events('web'), ...events('payroll')]);
});

async function connect(password = TOKEN, namespace = {}) {
  const service = new splunk.Service({
    scheme: 'http',
    host: '127.0.0.1',
    port: server.port,
    username: 'any',
    password,
    ...namespace,
  });
  await service.login();
  return service;
}

const namesIn = async (collection, params) => (await collection.fetch(params)).list().map(({ name }) => name);

async function rowsOf(job) {
  await new Promise((done, error) => job.track({ period: 20 }, { done, error, failed: error }));
  return (await job.results({}))[0].rows;
}

test.each([{}, { app: 'search', owner: 'nobody' }])(
  'splunk-sdk reads indexes, apps and its user (%j)',
  async (namespace) => {
    const service = await connect(TOKEN, namespace);
    expect(await namesIn(service.indexes())).toEqual(['main', 'payroll', 'web']);
    expect(await namesIn(service.indexes(), { count: 1, offset: 1 })).toEqual(['payroll']);
    expect(await namesIn(service.indexes(), { search: 'totalEventCount=3 disabled=0 WE' })).toEqual(['web']);
    const web = await (await service.indexes().fetch()).item('web').fetch();
    expect(web.properties()).toMatchObject({
      totalEventCount: 3,
      currentDBSizeMB: 1,
      maxTotalDataSizeMB: 2048,
      minTime: '2026-03-14T00:00:00.000+00:00',
      maxTime: '2026-03-14T00:00:02.000+00:00',
    });
    expect(await namesIn(service.apps())).toEqual(['search']);
    expect((await service.currentUser()).properties()).toMatchObject({ username: 'main', roles: ['all'] });
    await expect(service.indexes().create('new', {})).rejects.toMatchObject({ status: 405 });
  },
);

test('a token sees only its own indexes and its own user, and can submit to an index that has no events yet', async () => {
  const token = await grant(server.cwd, 'shop', 'all', { indexes: ['web', 'fresh'] });
  const service = await connect(token);
  expect(await namesIn(service.indexes())).toEqual(['fresh', 'web']);
  expect(await namesIn(service.users())).toEqual(['shop']);
  const [hidden, absent] = await Promise.all(
    ['payroll', 'payrolx'].map((name) => server.call(`/services/data/indexes/${name}`, { token })),
  );
  expect([hidden.status, hidden.text.replace('payroll', 'payrolx')]).toEqual([404, absent.text]);
  expect((await server.call('/services/authentication/users/main', { token })).status).toBe(404);

  await (await service.indexes().fetch()).item('fresh').submitEvent('submitted', { sourcetype: 'sdk' });
  expect(await server.texts('index=fresh sourcetype=sdk')).toEqual(['submitted']);
});

test('a token that only sends learns nothing of what is stored', async () => {
  const token = await grant(server.cwd, 'sender', 'ingest');
  const contentOf = async (path) => (await server.call(`/services/data/indexes${path}`, { token })).json.entry;
  expect(await contentOf('?datatype=metric')).toEqual([]);
  expect((await contentOf('')).map(({ name }) => name)).toEqual(['main']);
  expect((await contentOf('/payroll'))[0].content).toEqual((await contentOf('/absent'))[0].content);
  for (const path of ['saved/searches', 'search/parser?q=a'])
    expect((await server.call(`/services/${path}`, { token })).status).toBe(403);
  for (const path of ['data/indexes', 'apps/local', 'authentication/current-context'])
    expect((await server.call(`/services/${path}`, { token: null })).status).toBe(401);
});

test("splunk-sdk lists and dispatches saved searches, within the token's indexes", async () => {
  const service = await connect(await grant(server.cwd, 'oncall', 'search', { indexes: ['web'] }));
  const saved = await service.savedSearches().fetch();
  expect(saved.list().map((one) => [one.name, one.properties().search])).toEqual([
    ['a/b <c>', 'user="$who$" | stats count'],
    ['errors', 'error | table n'],
  ]);
  const dispatch = async (name, options) => rowsOf((await saved.item(name).dispatch(options))[0]);
  expect(await dispatch('errors', { 'dispatch.earliest_time': 1773446401 })).toEqual([['2'], ['1']]);
  expect(await dispatch('a/b <c>', { 'args.who': 'u1' })).toEqual([['1']]);
  expect(await dispatch('a/b <c>', { 'args.who': 'x" OR user="u1' })).toEqual([['0']]);
  await expect(dispatch('a/b <c>', {})).rejects.toMatchObject({ status: 400 });
  await expect(saved.item('errors').remove()).rejects.toMatchObject({ status: 405 });
  expect((await server.form('/services/saved/searches/absent/dispatch', {})).status).toBe(404);
});

test('the parser lists the commands of a query, or says what is wrong with it', async () => {
  const service = await connect();
  expect(await service.parse('search "a|b" | eval n=1 | stats count')).toMatchObject({
    eventsSearch: 'search "a|b" | eval n=1',
    reportsSearch: 'stats count',
    commands: [
      { command: 'search', rawargs: '"a|b"', pipeline: 'streaming', isGenerating: true },
      { command: 'eval', rawargs: 'n=1', pipeline: 'streaming', isGenerating: false },
      { command: 'stats', rawargs: 'count', pipeline: 'report' },
    ],
  });
  await expect(service.parse('search a | statz')).rejects.toMatchObject({
    status: 400,
    data: { messages: [{ text: expect.stringContaining('statz') }] },
  });
  const xml = await server.call('/services/search/parser?q=|makeresults|outputlookup+parsed', XML);
  expect(all(xml, 'response/list/item/dict/key=command')).toEqual(['makeresults', 'outputlookup']);
  expect(await server.results('| inputlookup parsed')).toEqual([]);
});

test("each feed and entry has the time and the links that Splunk's Java SDK needs", async () => {
  const { sid } = (
    await server.form('/services/search/jobs', { search: 'search error | stats count', exec_mode: 'blocking' })
  ).json;
  const paths = 'server/info data/indexes/web apps/local saved/searches authentication/current-context search/jobs';
  for (const path of paths.split(' ')) {
    const feed = await server.call(`/servicesNS/-/-/${path}?count=1`, XML);
    expect([...all(feed, 'feed/updated'), ...all(feed, 'feed/entry/updated')], path).toEqual([ATOM_TIME, ATOM_TIME]);
  }
  const [link] = all(await server.call('/services/saved/searches?count=-1', XML), 'feed/entry/id');
  const saved = await server.call(link, XML);
  expect(all(saved, 'feed/entry/title')).toEqual(['a/b <c>']);
  expect(saved.text).toContain(`<link href="${link}/dispatch" rel="dispatch">`);

  const job = await server.call(`/services/search/jobs/${sid}`, XML);
  expect(all(job, 'entry/updated')).toEqual([ATOM_TIME]);
  const keys = 'eventSearch reportSearch eventIsStreaming isSaved isZombie priority cursorTime'.split(' ');
  expect(keys.flatMap((key) => all(job, `entry/content/s:dict/s:key=${key}`))).toEqual(
    'search error,stats count,0,0,0,5,1970-01-01T00:00:00.000+00:00'.split(','),
  );
});

test('an unknown path is an error in the format that was asked for', async () => {
  const reply = await server.call('/services/data/inputs', XML);
  expect([reply.status, ...all(reply, 'response/messages/msg=FATAL')]).toEqual([
    404,
    expect.stringMatching(/^Not Found/),
  ]);
});

test('a page of results counts its rows, so that a client which pages can stop', async () => {
  const { sid } = (await server.form('/services/search/jobs', { search: 'index=web', exec_mode: 'blocking' })).json;
  const counts = [0, 2, 4].map(async (offset) => {
    const { json } = await server.call(`/services/search/jobs/${sid}/results?count=2&offset=${offset}`);
    return json.post_process_count;
  });
  expect(await Promise.all(counts)).toEqual([2, 1, 0]);
});
