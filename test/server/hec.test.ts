import { readdirSync } from 'node:fs';
import { request } from 'node:http';
import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { Logger } from 'splunk-logging';
import { expect, test } from 'vitest';
import { EVENT_ROW_WIDTH } from '../../src/server/intake/batch.js';
import { BatchMaker } from '../../src/server/intake/batch-maker.js';
import { readEnvelopes } from '../../src/server/protocols/hec/envelopes.js';
import { PATIENCE } from '../support/cli.js';
import { onPosix } from '../support/posix.js';
import { scratch } from '../support/scratch.js';
import { shortOrSoak } from '../support/soak.js';
import { ingestHere, serveHere } from './in-process.js';
import { sharedServer } from './shared-server.js';
import { run, startServer, TOKEN } from './support.js';

const HEC = '/services/collector';
const CHANNEL = 'fe0ecfad-13d5-401b-847d-77833bd77131';
const server = sharedServer();

test('splunk-logging sends single events and batches', async () => {
  const logger = new Logger({ token: TOKEN, url: server.url, host: '127.0.0.1', port: server.port, maxBatchCount: 0 });
  logger.send({ message: { user: 'bob' }, severity: 'error', metadata: { source: 'shop', time: 1773446400.25 } });
  logger.send({ message: 'second', metadata: { index: 'Audit', time: 1773446401 } });
  const body = await new Promise((resolve, reject) =>
    logger.flush((error, _reply, said) => (error ? reject(error) : resolve(said))),
  );

  expect(body).toEqual({ text: 'Success', code: 0 });
  expect(
    await server.results('| table _time index source sourcetype severity message.user', 'index=main OR index=audit'),
  ).toEqual([
    {
      _time: '2026-03-14T00:00:01.000+00:00',
      index: 'audit',
      source: 'http:main',
      sourcetype: 'httpevent',
      severity: 'info',
    },
    {
      _time: '2026-03-14T00:00:00.250+00:00',
      index: 'main',
      source: 'shop',
      sourcetype: 'httpevent',
      severity: 'error',
      'message.user': 'bob',
    },
  ]);
});

test('envelopes are read as JSON.parse reads them, however they are spelt and joined', () => {
  const name = fc.constantFrom('a', 'ab', 'é"', 1, 12);
  const text = fc.string({ unit: 'binary', minLength: 1 });
  const envelope = fc.record(
    {
      host: name,
      event: fc.oneof(text, fc.dictionary(text, fc.jsonValue())),
      time: fc.nat(4e9).map((n) => n / 4),
      fields: fc.record({ f: name }),
      other: fc.jsonValue(),
    },
    { requiredKeys: ['event'] },
  );
  const escaped = (json) =>
    json.replace(/[^\0-~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
  const spell = fc.constantFrom(
    JSON.stringify,
    (one) => escaped(JSON.stringify(one)),
    (one) => JSON.stringify(one, null, 1),
  );
  const join = fc.constantFrom(
    (all) => all.join(''),
    (all) => all.join('\r\n'),
    (all) => `[${all.join(' , ')}]`,
  );
  const defaults = { index: 'main', host: 'h', peer: 'p', source: 's', time: 7 };
  fc.assert(
    fc.property(fc.array(envelope, { minLength: 1 }), spell, join, (envelopes, spelt, joined) => {
      const maker = new BatchMaker();
      readEnvelopes(Buffer.from(joined(envelopes.map((one) => spelt(one)))), maker, { defaults });
      const [{ text, events, streams }] = maker.batches();
      const found = envelopes.map((_, i) => {
        const [start, end, time, , , stream] = events.subarray(i * EVENT_ROW_WIDTH);
        const raw = text.toString('utf8', start, end);
        return [
          JSON.stringify(typeof envelopes[i].event === 'string' ? raw : JSON.parse(raw)),
          time,
          streams[stream].host,
          streams[stream].fields,
        ];
      });
      expect(maker.count).toBe(envelopes.length);
      expect(found).toEqual(
        envelopes.map(({ event, time, host = 'h', fields }) => [
          JSON.stringify(event),
          time === undefined ? 7 : time * 1e6,
          `${host}`,
          fields && [['f', `${fields.f}`]],
        ]),
      );
    }),
    { seed: 1, numRuns: shortOrSoak(100, 3000) },
  );
});

test('defaults, indexed fields, gzip, long numbers and times in other units', async () => {
  const server = await serveHere();
  const body = `{"event":{"id":12345678901234567890},"time":"1773446400.000007","fields":{"zone":["a","b"],"n":1}}
    {"event":"millis","time":1773446401500,"host":"own"}{"event":"nanos","time":"1773446402000000000"}{"event":"default"}`;
  const path = `${HEC}/event/1.0?host=h&source=s&sourcetype=t&index=app&time=1773446403`;
  expect(
    (
      await server.call(path, {
        body: gzipSync(body),
        headers: { 'content-encoding': 'gzip', 'content-type': 'nonsense' },
      })
    ).status,
  ).toBe(200);

  expect(await server.results('index=app source=s sourcetype=t | table _time _raw host')).toEqual([
    { _time: '2026-03-14T00:00:03.000+00:00', _raw: 'default', host: 'h' },
    { _time: '2026-03-14T00:00:02.000+00:00', _raw: 'nanos', host: 'h' },
    { _time: '2026-03-14T00:00:01.500+00:00', _raw: 'millis', host: 'own' },
    { _time: '2026-03-14T00:00:00.000007+00:00', _raw: '{"id":12345678901234567890}', host: 'h' },
  ]);
  await server.stop();
  expect((await run(server.cwd, ['search', 'zone=b | table zone n', '--format', 'json'])).stdout).toBe(
    '{"zone":["a","b"],"n":"1"}\n',
  );
});

test('raw text is broken into events and timed as a file would be', async () => {
  const log = '2026-03-14T09:00:00Z ERROR failed\n\tat Shop.pay(Shop.java:1)\n2026-03-14T09:00:01Z INFO next\n';
  await server.call(`${HEC}/raw?source=app`, { body: log });
  await server.call(`${HEC}/raw?source=rows`, { body: 'ann,oslo,new\nbob,rome,3\ncid,bern,4\ndee,kyiv,5\n' });
  await server.call(`${HEC}/event?source=found&auto_extract_timestamp=true`, {
    body: '{"event":"at 2026-03-14 10:00:00 it began"}',
  });

  expect(await server.results('source=app OR source=found | table _time _raw')).toEqual([
    { _time: '2026-03-14T10:00:00.000+00:00', _raw: 'at 2026-03-14 10:00:00 it began' },
    { _time: '2026-03-14T09:00:01.000+00:00', _raw: '2026-03-14T09:00:01Z INFO next' },
    { _time: '2026-03-14T09:00:00.000+00:00', _raw: '2026-03-14T09:00:00Z ERROR failed\n\tat Shop.pay(Shop.java:1)' },
  ]);
  expect(await server.texts('source=rows')).toHaveLength(4);
});

test("each error has Splunk's code, and only the events before a bad one are stored", async () => {
  const good = '{"event":"kept"}';
  const indexes = () => readdirSync(`${server.cwd}/.logidx/indexes`);
  const [before, refused] = [indexes(), await server.metric('refused_requests_total')];
  const cases = [
    [401, 2, good, { token: null }],
    [401, 3, good, { headers: { authorization: 'Token abc' } }],
    [403, 4, good, { token: 'wrong' }],
    [400, 16, good, { token: null, query: `?token=${TOKEN}` }],
    [400, 11, good, { query: '?channel=x' }],
    [400, 5, ''],
    [400, 5, ' \n', { query: '/raw' }],
    [400, 6, 'hello', {}, 0],
    [400, 6, `${good}{"event":"cut`, {}, 1],
    [400, 6, `${good}{"event":{"a":nope}}`, {}, 1],
    [400, 6, '{"event":"\\q"}', {}, 0],
    [400, 7, `${good}{"event":"x","index":"../../up"}${good}`, {}, 2],
    [400, 12, '{"host":"h"}', {}, 0],
    [400, 13, '{"event":""}', {}, 0],
    [400, 13, `${good}{"event":null}{"event":""}${good}`, {}, 1],
    [400, 6, `[${good}`, {}, 1],
    [415, 6, good, { headers: { 'content-encoding': 'deflate' } }],
    [400, 6, good, { headers: { 'content-encoding': 'gzip' } }],
    [413, 6, gzipSync(Buffer.alloc(33 * 2 ** 20, ' ')), { headers: { 'content-encoding': 'gzip' } }],
    [413, 6, Buffer.alloc(33 * 2 ** 20, ' ')],
  ];
  for (const [status, code, body, { query = '', ...init } = {}, number] of cases) {
    const reply = await server.call(HEC + query, { body, ...init });
    expect([reply.status, reply.json.code, reply.json['invalid-event-number']], reply.text).toEqual([
      status,
      code,
      number,
    ]);
  }
  expect(await server.texts()).toEqual(Array(5).fill('kept'));
  expect(indexes().filter((name) => !before.includes(name))).toEqual([server.index]);
  expect(await server.metric('refused_requests_total')).toBe(refused + 9);
  expect(server.stderr).toMatch(/Events from token main at \S+ were refused: Incorrect index/);
});

test('health and OPTIONS need no token, and a channel gets acknowledgements', async () => {
  expect((await server.call(`${HEC}/health`, { token: null })).json).toEqual({ text: 'HEC is healthy', code: 17 });
  expect((await server.call(`${HEC}/event/1.0`, { method: 'OPTIONS', token: null })).status).toBe(200);

  const headers = { 'x-splunk-request-channel': CHANNEL, authorization: `Basic ${btoa(`x:${TOKEN}`)}` };
  for (const ackId of [0, 1])
    expect((await server.post([{ event: 'e' }], { headers })).json).toEqual({ text: 'Success', code: 0, ackId });
  const body = '{"acks":[0,1,2]}';
  expect((await server.call(`${HEC}/ack?channel=${CHANNEL}`, { body })).json).toEqual({
    acks: { 0: true, 1: true, 2: false },
  });
  expect((await server.call(`${HEC}/ack`, { body })).json.code).toBe(10);
});

test('a numbered batch is stored once, even across a crash', async () => {
  const first = await startServer();
  const send = (server, number) =>
    server.post([{ event: `batch ${number}` }], { headers: { 'x-logidx-batch': `${CHANNEL}/${number}` } });
  await Promise.all([send(first, 0), send(first, 0)]);
  await first.end('SIGKILL');
  const second = await serveHere({ cwd: first.cwd });
  for (const number of [0, 1, 1, 0]) expect((await send(second, number)).status).toBe(200);
  expect(await second.texts()).toEqual(['batch 0', 'batch 1']);
});

test.skipIf(process.platform === 'win32')(
  'a disk that takes no more gives 503, and loses nothing that got a 200',
  async () => {
    const server = await startServer({ shell: 'ulimit -f 200; exec "$@"' });
    const noise = (i) => `n=${i} ${Buffer.from(crypto.getRandomValues(new Uint8Array(30_000))).toString('base64')}`;
    const taken = [];
    const postNext = () => server.post([{ event: noise(taken.length) }]);
    let reply = await postNext();
    for (; reply.status === 200; reply = await postNext()) taken.push(String(taken.length));

    expect([reply.status, reply.json.code]).toEqual([503, 9]);
    expect((await server.call(`${HEC}/health`)).json.code).toBe(18);
    await expect.poll(() => server.stderr, PATIENCE).toMatch(/Cannot write to the store/);
    expect(taken.length).toBeGreaterThan(0);
    expect((await server.results('* | table n')).map(({ n }) => n).reverse()).toEqual(taken);
  },
);

onPosix('SIGTERM lets a running request finish, and leaves no hot bucket', async () => {
  const server = await startServer();
  const headers = { authorization: `Splunk ${TOKEN}`, expect: '100-continue' };
  const slow = request(server.url + HEC, { method: 'POST', headers });
  const status = new Promise((resolve) => slow.on('response', (reply) => resolve(reply.resume().statusCode)));
  await new Promise((resolve) => slow.on('continue', resolve).flushHeaders());
  await server.post([{ event: 'early' }]);
  server.child.kill('SIGTERM');
  await expect
    .poll(
      () =>
        server.call(`${HEC}/health`).then(
          ({ status }) => status,
          () => 503,
        ),
      PATIENCE,
    )
    .toBe(503);
  slow.end('{"event":"late"}');

  expect([await status, await server.exit]).toEqual([200, 0]);
  expect((await run(server.cwd, ['search', '*'])).stdout).toBe('late\nearly\n');
  expect((await run(server.cwd, ['buckets', '--format', 'json'])).stdout).not.toMatch(/"hot"/);
});

test('a file that is posted as Windows saved it gives the same events', async () => {
  const lines = ['2026-03-14T09:00:00Z José', '2026-03-14T09:00:01Z next'];
  const forms = { '/raw': lines.join('\r\n'), '/event': lines.map((event) => JSON.stringify({ event })).join('\r\n') };
  for (const [path, text] of Object.entries(forms)) {
    for (const encoding of ['utf8', 'utf16le']) {
      const source = path.slice(1) + encoding;
      await server.call(`${HEC}${path}?source=${source}`, { body: Buffer.from(`\ufeff${text}`, encoding) });
      expect(await server.texts(`source=${source}`)).toEqual(lines);
    }
  }
});

test('a large body, which another thread reads, fails as a small one does', async () => {
  const good = Array.from({ length: 5000 }, (_, n) => ({ event: `n=${n}`, index: n % 2 ? 'odd' : 'even' }));
  const bad = [...good, { event: '' }, { event: 'after', index: 'main' }];
  const numbered = { headers: { 'x-logidx-batch': `${CHANNEL}/0` } };
  const counts = () => server.results('| stats count by index', 'index=odd OR index=even');
  const each = (count) => ['even', 'odd'].map((index) => ({ index, count }));

  expect((await server.post(bad)).json).toMatchObject({ code: 13, 'invalid-event-number': 5000 });
  expect(await counts()).toEqual(each('2500'));
  expect(await server.results('after | stats count', 'index=main')).toEqual([{ count: '0' }]);
  // None of a numbered batch is kept, so it can be mended and sent again.
  expect((await server.post(bad, numbered)).json.code).toBe(13);
  expect(await counts()).toEqual(each('2500'));
  expect((await server.post(good, numbered)).json.code).toBe(0);
  expect(await counts()).toEqual(each('5000'));
});

test('events may each have their own host and fields, and only a numbered batch has a limit on that', async () => {
  const events = Array.from({ length: 50_010 }, (_, n) => ({ event: 'e', host: `h${n}`, fields: { trace: n } }));
  const refused = await server.post(events, { headers: { 'x-logidx-batch': `${CHANNEL}/9` } });
  expect([refused.status, refused.json.detail]).toEqual([413, expect.stringMatching(/mixes of host/)]);
  events[50_005].event = '';
  const reply = await server.call(HEC, { body: JSON.stringify(events) });
  expect(reply.json).toMatchObject({ code: 13, 'invalid-event-number': 50_005 });
  expect(await server.results('| stats count')).toEqual([{ count: '50005' }]);
  expect(await server.results('trace=11999 OR trace=50004 | sort host | table host')).toEqual([
    { host: 'h11999' },
    { host: 'h50004' },
  ]);
  const buckets = new URLSearchParams({
    search: `| dbinspect index=${server.index} | table state`,
    output_mode: 'csv',
  });
  expect((await server.call('/services/search/jobs/export', { body: buckets })).text).toMatch(/^warm$/m);
});

test('an odd event is stored with its batch, and what was altered is counted and logged', async () => {
  const [long, longer] = ['at x '.repeat(3600), 'Ⱥ'.repeat(70_000)];
  const many = Object.fromEntries(Array.from({ length: 1002 }, (_, n) => [`f${n}`, n]));
  const deep = `${'{"a":'.repeat(20_000)}1${'}'.repeat(20_000)}`;
  const cases = [
    [{ fields: { trace: long } }, { trace: long }],
    [{ fields: { trace: longer, b: 'kept' } }, { trace: expect.stringMatching(/^Ⱥ{11000,16000}$/), b: 'kept' }],
    [{ fields: { a: { b: 1, c: [{ d: 2 }, { d: 3 }], e: null } } }, { 'a.b': '1', 'a.c{}.d': ['2', '3'] }],
    [{ fields: many }, { f999: '999', extra_fields: 'f1000="1000" f1001="1001"' }],
    [{ fields: { '': 'x', 'a\0b': 'y' } }, { unnamed: 'x', a_b: 'y' }],
    [{ fields: { ['n'.repeat(20_000)]: 'x' } }, { ['n'.repeat(4096)]: 'x' }],
    [{ fields: { ['k'.repeat(500_000)]: Array(20_000).fill({ a: null }), b: 'kept' } }, { b: 'kept' }],
    [{ fields: 'loose' }, { fields: 'loose' }],
    [{ host: 'h'.repeat(5000) }, { host: 'h'.repeat(4096) }],
    [
      { host: 12, source: { pod: 'a' }, sourcetype: true },
      { host: '12', source: '{"pod":"a"}', sourcetype: 'true' },
    ],
    [{ time: 'noon' }, { invalid_time: 'noon', isRecent: '1' }],
    [{ time: 1e300 }, { invalid_time: '1e+300', isRecent: '1' }],
    [{ time: -1e10 }, { invalid_time: '-10000000000', isRecent: '1' }],
    [{ time: { s: 1 } }, { invalid_time: '{"s":1}', isRecent: '1' }],
    [{ time: '2026-03-14T11:00:00.5+02:00' }, { _time: '2026-03-14T09:00:00.500+00:00' }],
    [{ time: '2026-03-14T04:00:01-05:00' }, { _time: '2026-03-14T09:00:01.000+00:00' }],
    [{ time: '2026-03-14 09:00:02' }, { _time: '2026-03-14T09:00:02.000+00:00' }],
    [{ logidx_source: 1, logidx_line: 'x', logidx_zone: 1e9 }, {}],
    [{ fields: { b: 'kept', deep: 'DEEP' } }, { b: 'kept' }],
  ];
  const body = cases.map(([more], n) => JSON.stringify({ event: `n=${n}`, ...more })).join('');
  const reply = await server.call(HEC, { body: `${body.replace('"DEEP"', deep)}{"fields":{"n":99}}` });
  expect(reply.json).toEqual({ text: 'Success', code: 0 });
  const rows = await server.results('| eval isRecent=if(abs(_time - now()) < 600, 1, 0) | sort n | table _time _raw *');
  expect(rows).toMatchObject([...cases.map(([, row]) => row), { _raw: '{"n":99}' }]);
  expect(rows.filter((row) => row.invalid_time)).toHaveLength(4);
  expect(await server.metric('altered_events_total{reason="time"}')).toBe(4);
  expect(await server.metric('altered_events_total{reason="long_field"}')).toBe(1);
  expect(server.stderr).toMatch(/In events from token main at \S+, an indexed field was cut to 48,000 bytes/);

  // Enough text to fill a bucket, whose lexicon must hold the longest fields.
  const huge = `first ${'word '.repeat(1_800_000)}last`;
  expect((await server.post([{ event: huge, source: 'huge' }, { event: 'next' }])).status).toBe(200);
  expect(await server.results('source=huge | stats count sum(eval(len(_raw))) as length')).toEqual([
    { count: '2', length: String(huge.length) },
  ]);
  expect(await server.results('last OR next OR trace="at x at*" OR trace=ⱥ* | stats count')).toEqual([{ count: '4' }]);
  expect((await server.call(`${HEC}?time=noon&host=${'h'.repeat(5000)}`, { body: '{"event":"e"}' })).status).toBe(200);
});

test('a request for too many indexes makes none, and uses up no room', async () => {
  const server = await serveHere();
  const odd = Array.from({ length: 200 }, (_, n) => ({ event: 'e', index: `i${n}` }));
  const reply = await server.post([...odd, { event: 'kept' }]);
  expect(await server.texts()).toEqual(['kept']);
  expect(reply.json).toMatchObject({ code: 7, detail: expect.stringMatching(/200 indexes/) });
  expect((await server.post([{ event: 'e', index: 'other' }])).status).toBe(200);
  expect(readdirSync(`${server.cwd}/.logidx/indexes`).sort()).toEqual(['main', 'other']);
});

test('a number in an indexed field is kept as it was written', async () => {
  const fields = '{"span":12345678901234567891,"ratio":[1.10,-2e3],"note":"a\\"1 2"}';
  expect((await server.call('/services/collector', { body: `{"event":"e","fields":${fields}}` })).status).toBe(200);
  expect(await server.results('span::12345678901234567891 | table span ratio note')).toEqual([
    { span: '12345678901234567891', ratio: ['1.10', '-2e3'], note: 'a"1 2' },
  ]);
  for (const bad of ['{12:3}', '{"a":01}', '{"a":1.}', '{"a":-}'])
    expect((await server.call(HEC, { body: `{"event":"e","fields":${bad}}` })).json.code, bad).toBe(6);
});

test('a URL that leads nowhere gets a code, which is all that some senders look at', async () => {
  for (const path of ['/services/collector/events', '/services/collector/%zz'])
    expect(await server.call(path, { body: '{"event":"e"}' })).toMatchObject({ status: 404, json: { code: 404 } });
});

test('the list of sources says that it lacks what was posted, and how to see that', async () => {
  const server = await serveHere({ cwd: scratch({ 'a.log': 'read\n' }) });
  await ingestHere(server.cwd, ['a.log']);
  expect((await run(server.cwd, ['sources'])).stderr).toBe('');
  await server.post([{ event: 'posted', source: 'app' }]);
  const [, query] = /logidx search '(.*)'/.exec((await run(server.cwd, ['sources'])).stderr);
  expect((await run(server.cwd, ['search', query])).stdout).toMatch(/\bapp\b/);
});
