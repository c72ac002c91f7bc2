import { gzipSync } from 'node:zlib';
import { snappyCompress } from 'hysnappy';
import { describe, expect, test, vi } from 'vitest';
import { LABEL_RULES } from '../../src/server/protocols/loki/entry.js';
import { JSON_SHAPE } from '../../src/server/protocols/loki/from-json.js';
import { parseLabelSet } from '../../src/server/protocols/loki/label-set.js';
import { readJsonGroups } from '../../src/server/protocols/records/json-groups.js';
import { RecordBatcher } from '../../src/server/protocols/records/record-batcher.js';
import { encode, field } from '../support/push-protobuf.mjs';
import { ACCESS_LINE, bodyIn, ENCODINGS, NANOS, pushOf, sendLoki, TRACE_ID } from './push.js';
import { serverForFile } from './support.js';

const shared = serverForFile();
const STORED = { status: 204, text: '', rejected: 0 };

describe.each(ENCODINGS)('in %s', (encoding) => {
  const send = (server, request, options) => sendLoki(server, encoding, request, options);

  test('a line keeps its own fields, and gets its labels and metadata', async () => {
    const server = await shared.tenant();
    const streams = [
      { stream: { job: 'nginx', host: 'web1', filename: '/a.log', user: '' }, values: [[NANOS, `${ACCESS_LINE}\n`]] },
      {
        stream: { app: 'shop', level: 'warning', hostname: 'web2', source: 'stdout' },
        values: [
          [NANOS, ACCESS_LINE, { trace_id: TRACE_ID, method: 'HEAD' }],
          [NANOS, ''],
        ],
      },
      { stream: { job: 'cron' }, values: [[NANOS, '{"level":"error","user":"ann"}']] },
    ];
    expect(await send(server, { streams })).toEqual(STORED);
    const shown = { _time: '2026-03-14T09:00:00.123456+00:00', sourcetype: 'loki' };
    expect(await server.results('* | sort source | table _time host source sourcetype _level user status')).toEqual([
      { ...shown, host: 'web1', source: '/a.log', user: 'bob', status: '503' },
      { ...shown, host: expect.any(String), source: 'cron', user: 'ann', _level: 'error' },
      { ...shown, host: 'web2', source: 'shop', user: 'bob', status: '503', _level: 'warn' },
    ]);
    expect(await server.texts('job=nginx')).toEqual([ACCESS_LINE]);
    for (const query of [
      TRACE_ID,
      `trace_id=${TRACE_ID}`,
      'service.name=shop',
      '_level=warn',
      'extracted_source=stdout',
    ])
      expect(await server.texts(query), query).toEqual([
        JSON.stringify({ log: ACCESS_LINE, trace_id: TRACE_ID, method: 'HEAD' }),
      ]);
    expect(await server.texts('source=stdout')).toEqual([]);
    expect(await server.results('| tstats count by source')).toHaveLength(3);
  });

  test('each usual name for a level gives one, as a label or as metadata', async () => {
    const server = await shared.tenant();
    const names = ['level', 'severity', 'lvl', 'Level', 'log_level', 'loglevel', 'severity_text', 'detected_level'];
    const streams = names.flatMap((name) => [
      { stream: { [name]: 'ERROR' }, values: [[NANOS, 'label']] },
      { stream: {}, values: [[NANOS, 'metadata', { [name]: 'error' }]] },
    ]);
    streams.push({ stream: { detected_level: 'unknown' }, values: [[NANOS, 'ERROR in the line']] });
    await send(server, { streams });
    expect(await server.texts('_level=error')).toHaveLength(streams.length);
  });

  test('a label does not hide metadata of the same name', async () => {
    const server = await shared.tenant();
    await send(server, pushOf({ env: 'prod' }, [NANOS, 'up', { env: 'test' }]));
    expect(await server.results('env=test | table env stream.env')).toEqual([{ env: 'test', 'stream.env': 'prod' }]);
  });

  test('an impossible time is kept beside its line', async () => {
    const server = await shared.tenant();
    await send(server, pushOf({}, ['9000000000000000001', 'late']));
    expect(await server.texts('earliest=-1h')).toEqual(['{"log":"late","invalid_time":"9000000000000000001"}']);
  });

  test('the token may be a Basic password, and its limits hold', async () => {
    const server = await shared.tenant();
    const request = pushOf({ index: 'main' }, [NANOS, 'basic']);
    const basic = (password) => ({
      headers: { authorization: `Basic ${btoa(`any:${password}`)}`, 'x-scope-orgid': 'main' },
    });
    expect(await send(server, request, basic(server.token))).toEqual(STORED);
    expect(await send(server, request, basic('wrong'))).toMatchObject({
      status: 401,
      text: expect.stringMatching(/not valid/),
    });
    expect((await send(server, request, { query: '?index=main' })).status).toBe(403);
    expect(await server.texts()).toEqual(['basic']);
    expect(await shared.texts('index=main')).toEqual([]);
  });

  test('a body may be gzipped, or say that it is snappy', async () => {
    const server = await shared.tenant();
    const body = Buffer.from(bodyIn(encoding, pushOf({}, [NANOS, 'packed'])));
    for (const [name, packed] of [
      ['gzip', gzipSync(body)],
      ['snappy', encoding === 'json' ? snappyCompress(body) : body],
    ])
      expect(await send(server, packed, { headers: { 'content-encoding': name } })).toEqual(STORED);
    expect(await server.texts()).toEqual(['packed', 'packed']);
    expect((await send(server, body.subarray(0, -2))).status).toBe(400);
  });
});

test('a bad entry costs no other, and does not make the sender try again', async () => {
  const entry = (line) => field(2, encode('Entry', { timestamp: { seconds: 1773478800 }, line }));
  const deep = `${'['.repeat(200)}${']'.repeat(200)}`;
  for (const [encoding, body, rejected] of [
    ['protobuf', snappyCompress(field(1, entry('one'), field(2, Buffer.from('127f', 'hex')), entry('two'))), 1],
    [
      'json',
      `{"streams":[{"values":[[${NANOS},"one"],"bare",[],["1","x",${deep}],["${NANOS}","two"]],"stream":{}}]}`,
      3,
    ],
  ]) {
    const server = await shared.tenant();
    expect(await sendLoki(server, encoding, body)).toEqual({ ...STORED, rejected });
    expect(await server.texts('earliest=2026-03-14T09:00:00Z latest=2026-03-14T09:00:01Z')).toEqual(['one', 'two']);
  }
});

test('a time in a larger unit is known by its size', async () => {
  const server = await shared.tenant();
  const times = ['1773478800', '1773478800000', 1773478800.5, '1.7734788e18'];
  await sendLoki(server, 'json', pushOf({}, ...times.map((time) => [time, 'up'])));
  expect(await server.texts('earliest=2026-03-14T09:00:00Z latest=2026-03-14T09:00:01Z')).toHaveLength(4);
});

test("a stream's labels are read once, however often its list is repeated", () => {
  const labelsFrom = vi.fn(JSON_SHAPE.groups[1].labelsFrom);
  const shape = { ...JSON_SHAPE, groups: [JSON_SHAPE.groups[0], { ...JSON_SHAPE.groups[1], labelsFrom }] };
  const batcher = new RecordBatcher(0, { index: 'main', peer: 'p', source: 's', sourcetype: 't' }, LABEL_RULES);
  const lists = Array(5).fill('"values":[],"values":[["0","up"]]');
  readJsonGroups(Buffer.from(`{"streams":[{${lists},"stream":{"a":"1"},${lists}}]}`), shape, batcher);
  expect(labelsFrom).toHaveBeenCalledTimes(1);
  expect(batcher.finish().batches).toMatchObject([{ textBytes: 20, streams: [{ fields: [['a', '1']] }] }]);
});

test('a body that is not a push is refused', async () => {
  const server = await shared.tenant();
  for (const [encoding, body, status, text] of [
    ['json', '{"streams":[{"labels":"{}","entries":[{"line":"old"}]}]}', 400, /in place of values/],
    ['protobuf', encode('Push', { streams: [{ labels: '{}', entries: [{ line: 'bare' }] }] }), 400, /snappy/],
    ['protobuf', Buffer.from('\xff\x06\0\0sNaPpY', 'latin1'), 400, /framed/],
    // These copy from before the block's start, and give more than the size that they state.
    ['protobuf', Buffer.from('0900611eff00', 'hex'), 400, /snappy/],
    ['protobuf', Buffer.from('020061fe0100', 'hex'), 400, /snappy/],
    ['protobuf', Buffer.from('8080801100', 'hex'), 413, /larger than 32/],
  ])
    expect(await sendLoki(server, encoding, body)).toMatchObject({ status, text: expect.stringMatching(text) });
  expect(await server.texts()).toEqual([]);
});

test("Vector's health check needs no token", async () => {
  expect(await shared.call('/ready', { token: null })).toMatchObject({ status: 200, text: 'ready\n' });
});

test.each([
  ['{}', {}],
  ['{a="1",b="", c = "x y",}', { a: '1', b: '', c: 'x y' }],
  [String.raw`{a="\"q\", b=\"\\",c="\n\x41\u00e9\U0001f600"}`, { a: '"q", b="\\', c: '\nAé😀' }],
  ['{"service.name"="shop"}', { 'service.name': 'shop' }],
  [String.raw`{a="say "hi", ok",b="C:\dir",c="{"k":"v"}"}`, { a: 'say "hi", ok', b: 'C:\\dir', c: '{"k":"v"}' }],
  [String.raw`{p="C:\new\",q="x"}`, { p: 'C:\\new\\', q: 'x' }],
  [String.raw`{p="C:\temp\dir",q="\\host\new"}`, { p: 'C:\\temp\\dir', q: '\\\\host\\new' }],
  [String.raw`{a="\101\t"}`, { a: 'A\t' }],
  ['{a=1}', { labels: '{a=1}' }],
  ['{a="1"', { labels: '{a="1"' }],
  ['{', { labels: '{' }],
])('the labels %s are read', (text, labels) => {
  expect(JSON.parse(`{${parseLabelSet(text).slice(1)}}`)).toEqual(labels);
});
