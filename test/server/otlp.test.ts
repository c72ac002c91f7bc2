import { writeFileSync } from 'node:fs';
import { deflateRawSync, deflateSync, gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { snappyCompress } from 'hysnappy';
import { describe, expect, test } from 'vitest';
import { OTLP } from '../../src/server/protocols/otlp/protocol.js';
import { attributesOf, encode, field } from '../support/push-protobuf.mjs';
import { ingestHere } from './in-process.js';
import { ACCESS_LINE, bodyIn, ENCODINGS, exportOf, NANOS, recordOf, resourceOf, sendOtlp, TRACE_ID } from './push.js';
import { grant, serverForFile } from './support.js';

const shared = serverForFile();
const MEBIBYTE = 1024 * 1024;
const nested = (depth) => (depth === 0 ? 'core' : { in: nested(depth - 1) });
const good = (body) => field(2, encode('LogRecord', recordOf(body)));
const labelsOf = (count) => Object.fromEntries(Array.from({ length: count }, (_, i) => [`k${i}`, 'v']));
const scopes = (count) =>
  Array.from({ length: count }, (_, i) => field(2, field(1, encode('Scope', { name: `s${i}` })), good('a')));

/** A zstd frame of uncompressed blocks, or for a number, of a run of that many spaces. Node 20 has no encoder. */
function zstdOf(blocks) {
  const block = (content, i) => {
    const isRun = typeof content === 'number';
    const header = Buffer.alloc(3);
    header.writeUIntLE((isRun ? content * 8 + 2 : content.length * 8) + Number(i === blocks.length - 1), 0, 3);
    return Buffer.concat([header, Buffer.from(isRun ? ' ' : content)]);
  };
  return Buffer.concat([Buffer.from('28b52ffd0038', 'hex'), ...blocks.map(block)]);
}

describe.each(ENCODINGS)('in %s', (encoding) => {
  const send = (server, request, options) => sendOtlp(server, encoding, request, options);
  const type = encoding === 'json' ? 'application/json' : 'application/x-protobuf';

  test('a record is found by its level, its service, its attributes and its bare trace id', async () => {
    const server = await shared.tenant();
    const more = { severityNumber: 18, traceId: TRACE_ID, spanId: 'eee19b7ec3c1b174', eventName: 'pay.failed' };
    const records = [
      recordOf('card refused\n', { 'order.id': 9007199254740993n, low: -(2n ** 63n), ratio: 0.5, ok: false }, more),
      recordOf('cart saved', {}, { severityText: 'Warning' }),
      recordOf('a plain line'),
    ];
    const resource = { 'service.name': 'shop', 'host.name': 'web1', 'process.pid': 2n ** 63n - 1n, zones: ['a', 'b'] };
    expect(await send(server, exportOf(records, resource, { name: 'pay', version: '2' }))).toEqual({
      status: 200,
      type,
    });

    expect(await server.texts()).toEqual([
      `{"timeUnixNano":"${NANOS}","severityNumber":18,"eventName":"pay.failed","body":"card refused",` +
        `"traceId":"${TRACE_ID}","spanId":"eee19b7ec3c1b174",` +
        '"order.id":9007199254740993,"low":-9223372036854775808,"ratio":0.5,"ok":false}',
      `{"timeUnixNano":"${NANOS}","severityText":"Warning","body":"cart saved"}`,
      'a plain line',
    ]);
    const columns = '_time host source sourcetype _level scope.name scope.version process.pid zones';
    expect(await server.results(`${TRACE_ID} | table ${columns}`)).toEqual([
      {
        _time: '2026-03-14T09:00:00.123456+00:00',
        host: 'web1',
        source: 'shop',
        sourcetype: 'otlp',
        _level: 'error',
        'scope.name': 'pay',
        'scope.version': '2',
        'process.pid': '9223372036854775807',
        zones: ['a', 'b'],
      },
    ]);
    for (const [query, count] of [
      ['_level>=warn', 2],
      ['service.name=shop', 3],
      ['order.id=9007199254740993', 1],
    ])
      expect(await server.texts(query), query).toHaveLength(count);
  });

  test('a record has the same fields whether it was sent or ingested from a file', async () => {
    const [sent, read] = [await shared.tenant(), await shared.tenant()];
    const at = (n, more) => ({ timeUnixNano: `177347880${n}000000000`, ...more });
    const request = exportOf(
      [
        recordOf(ACCESS_LINE, { method: 'HEAD', url: '/other' }, at(1)),
        recordOf('{"level":"warn","user":"ann","card":{"brand":"visa"}}', { message: 'not the body' }, at(2)),
        recordOf({ user: 'cy', card: { brand: 'amex' } }, { n: 7n }, at(3, { severityNumber: 21, severityText: 'X' })),
        recordOf('user=di left', { card: { brand: 'jcb' } }, at(4, { traceId: TRACE_ID, severityNumber: 5 })),
      ],
      { 'service.name': 'shop' },
      { name: 'pay' },
    );
    await send(sent, request);
    writeFileSync(`${shared.cwd}/${encoding}.json`, `${JSON.stringify(request)}\n`);
    await ingestHere(shared.cwd, [`${encoding}.json`], { index: read.index });

    const names = '_time timeUnixNano _level user status method card.brand n body traceId service.name scope.name';
    const rows = await sent.results(`* | table ${names}`);
    expect(rows).toEqual(await read.results(`* | table ${names}`));
    expect(rows.map(({ user, _level }) => `${user} ${_level}`)).toEqual([
      'di debug',
      'cy fatal',
      'ann warn',
      'bob undefined',
    ]);
    expect(await sent.texts('status=503 clientip=10.1.2.3')).toHaveLength(1);
  });

  test("a record's own value wins, and the resource alone names the host, source and index", async () => {
    const server = await shared.tenant();
    const resource = { 'service.name': 'shop', 'host.name': 'web1', env: 'prod' };
    const scope = { 'service.name': 'lib', 'host.name': 'other', 'com.splunk.index': 'other', env: 'prod' };
    const records = [
      recordOf('a', { n: 1n, 'service.name': 'inner', env: 'test' }),
      recordOf({ n: 2n, service: { name: 'nested' } }),
      recordOf('c', { n: 3n, env: 'prod' }),
    ];
    const scoped = resourceOf([recordOf('d', { n: 4n })], resource, { attributes: attributesOf(scope) });
    expect(await send(server, { resourceLogs: [resourceOf(records, resource), scoped] })).toEqual({
      status: 200,
      type,
    });
    const same = { host: 'web1', source: 'shop', env: 'prod' };
    const kept = { 'resource.service.name': 'shop' };
    expect(await server.results('* | sort n | table host source service.name env resource.*')).toEqual([
      { ...same, ...kept, 'service.name': 'inner', env: 'test', 'resource.env': 'prod' },
      { ...same, ...kept, 'service.name': 'nested' },
      { ...same, 'service.name': 'shop' },
      { ...same, 'service.name': ['shop', 'lib'] },
    ]);
    expect(await server.texts('service.name=inner')).toHaveLength(1);
  });

  test('a time in seconds, milliseconds or microseconds is known by its size', async () => {
    const server = await shared.tenant();
    const records = [10, 13, 16].map((digits) => recordOf('up', {}, { timeUnixNano: NANOS.slice(0, digits) }));
    await send(server, exportOf(records));
    expect(await server.results('* | sort _time | table _time')).toEqual(
      ['000', '123', '123456'].map((part) => ({ _time: `2026-03-14T09:00:00.${part}+00:00` })),
    );
  });

  test('a body of any kind is kept, and a record with nothing in it is no event', async () => {
    const server = await shared.tenant();
    const bodies = [{ log: 'é\n"' }, [1n, 'a'], 7n, Buffer.from('bytes'), Buffer.from([255]), '', null, {}];
    const records = [...bodies.map((body) => recordOf(body)), { eventName: 'click', observedTimeUnixNano: NANOS }];
    expect(await send(server, exportOf(records))).toEqual({ status: 200, type });
    expect(await server.texts()).toEqual([
      '{"log":"é\\n\\""}',
      '{"body":[1,"a"]}',
      '{"body":7}',
      'bytes',
      '{"body":"/w=="}',
      `{"observedTimeUnixNano":"${NANOS}","eventName":"click"}`,
    ]);
  });

  test('a record with no time, or an impossible one, has the time of its arrival', async () => {
    const server = await shared.tenant();
    const before = Math.floor(Date.now() / 1000);
    const timed = (timeUnixNano) => recordOf('up', {}, { timeUnixNano });
    await send(server, exportOf([timed('0'), timed('18446744073709551615')]));
    expect(await server.results(`* | where _time>=${before} | table _raw`)).toEqual([
      { _raw: '{"timeUnixNano":"0","body":"up","invalid_time":"18446744073709551615"}' },
      { _raw: 'up' },
    ]);
  });

  test('a record that cannot be stored costs no other, and is reported', async () => {
    const server = await shared.tenant();
    const before = await shared.metric('rejected_records_total');
    const crowded = recordOf(Array(100_001).fill(null));
    const resourceLogs = [
      resourceOf([recordOf('one'), crowded, recordOf('two')]),
      resourceOf([recordOf('secret'), recordOf('secret')], { 'com.splunk.index': 'other' }),
      resourceOf([recordOf('three')]),
    ];
    expect(await send(server, { resourceLogs })).toEqual({
      status: 200,
      type,
      partialSuccess: { rejectedLogRecords: '3', errorMessage: expect.stringMatching(/over 100,000 values/) },
    });
    expect(await server.texts()).toEqual(['one', 'two', 'three']);
    expect(await shared.texts('secret')).toEqual([]);
    expect(await shared.metric('rejected_records_total')).toBe(before + 3);
    expect(shared.stderr).toMatch(new RegExp(`Records from token ${server.index} at \\S+ were left out`));
  });

  test('a long record is split, and a long attribute of a resource is cut', async () => {
    const server = await shared.tenant();
    await send(server, exportOf([recordOf(`${'wordy '.repeat(1.5 * MEBIBYTE)}last`)], { args: 'x'.repeat(50_000) }));
    expect(await server.results('* | stats count sum(eval(len(_raw))) as text max(eval(len(args))) as args')).toEqual([
      { count: '2', text: String(9 * MEBIBYTE + 4), args: '47996' },
    ]);
  });

  test('the URL and the resource can name the index and the source, at either path', async () => {
    const [first, second] = [`${encoding}1`, `${encoding}2`];
    const names = { 'com.splunk.index': second, 'com.splunk.source': 's', 'com.splunk.sourcetype': 't' };
    const resourceLogs = [resourceOf([recordOf('a')]), resourceOf([recordOf('b')], names)];
    await send(shared, { resourceLogs }, { path: `/otlp/v1/logs?index=${first}&host=h` });
    expect(await shared.results(`index=${encoding}* | sort index | table index host source sourcetype`)).toEqual([
      { index: first, host: 'h', source: 'http:main', sourcetype: 'otlp' },
      { index: second, host: 'h', source: 's', sourcetype: 't' },
    ]);
  });

  test('a wrong token is told so, and stores nothing', async () => {
    const server = await shared.tenant();
    const reader = await grant(shared.cwd, `reader-${encoding}`, 'search');
    const request = exportOf([recordOf('intruder')]);
    for (const [options, status, code, message] of [
      [{ token: null }, 401, 16, /no token.*Bearer/],
      [{ token: 'wrong' }, 401, 16, /not valid/],
      [{ token: reader }, 403, 7, /may only search/],
      [{ path: '/v1/logs?index=main' }, 403, 7, /may write only to tenant/],
    ])
      expect(await send(server, request, options)).toEqual({
        status,
        type,
        code,
        message: expect.stringMatching(message),
      });
    expect(await shared.texts('intruder')).toEqual([]);
  });

  test('each compression is taken, and is refused if it is cut short', async () => {
    const server = await shared.tenant();
    const ways = [
      ['gzip', gzipSync],
      ['deflate', deflateSync],
      ['deflate', deflateRawSync],
      ['zlib', deflateSync],
      ['snappy', snappyCompress],
      ['zstd', (body) => zstdOf([body.subarray(0, 9), body.subarray(9)])],
    ];
    for (const [name, compress] of ways) {
      const body = compress(Buffer.from(bodyIn(encoding, exportOf([recordOf(name)]))));
      const options = { headers: { 'content-encoding': name } };
      expect((await send(server, body, options)).status, name).toBe(200);
      expect((await send(server, body.subarray(0, -3), options)).status, name).toBe(400);
    }
    expect(await server.texts()).toEqual(ways.map(([name]) => name));
    expect(await send(server, 'x', { headers: { 'content-encoding': 'br' } })).toMatchObject({
      status: 415,
      message: expect.stringContaining('gzip, zstd, snappy'),
    });
  });

  test('an empty request succeeds, and one that is cut short stores nothing', async () => {
    const server = await shared.tenant();
    expect(await send(server, { resourceLogs: [] })).toEqual({ status: 200, type });
    const body = Buffer.from(bodyIn(encoding, { resourceLogs: [1, 2].map(() => resourceOf([recordOf('half')])) }));
    expect(await send(server, body.subarray(0, -5))).toMatchObject({
      status: 400,
      message: expect.stringContaining('malformed'),
    });
    expect(await server.texts()).toEqual([]);
  });
});

test('a bomb gets 413 in each compression', async () => {
  const spaces = Buffer.alloc(33 * MEBIBYTE, ' ');
  for (const [name, body, message] of [
    ['gzip', gzipSync(spaces), /larger than 32/],
    ['deflate', deflateSync(spaces), /larger than 32/],
    ['snappy', Buffer.from('ffffffff0f00', 'hex'), /larger than 32/],
    ['zstd', zstdOf(Array(100_000).fill(128 * 1024)), /larger than 32/],
    ['zstd', zstdOf(Array(100_000).fill(0)), /1,024 zstd blocks/],
    ['zstd', zstdOf(Array(100_000).fill('')), /1,024 zstd blocks/],
  ])
    expect(await sendOtlp(shared, 'json', body, { headers: { 'content-encoding': name } }), name).toMatchObject({
      status: 413,
      message: expect.stringMatching(message),
    });
});

test('a request with too many records, groups or labels gets 413, and stores nothing', async () => {
  const server = await shared.tenant();
  const times = (count, bytes) => Buffer.alloc(count * bytes.length, bytes);
  const resource = field(1, encode('Resource', { attributes: attributesOf({ long: 'x'.repeat(MEBIBYTE) }) }));
  const crowded = field(1, encode('Resource', { attributes: attributesOf(labelsOf(1000)) }));
  for (const [body, message] of [
    [field(1, field(2, good('a'), times(500_000, field(2)))), /500,000 events/],
    [times(1_000_001, field(1)), /1,000,000 groups/],
    [field(1, resource, ...scopes(1500)), /names and fields/],
    [field(1, crowded, ...scopes(1200)), /over 200,000 indexed fields/],
  ])
    expect(await sendOtlp(server, 'protobuf', body)).toMatchObject({
      status: 413,
      message: expect.stringMatching(message),
    });
  expect(await server.texts()).toEqual([]);
});

test('a request may have 10,000 malformed records, and no more', async () => {
  const server = await shared.tenant();
  const send = (count) =>
    sendOtlp(
      server,
      'json',
      `{"resourceLogs":[{"scopeLogs":[{"logRecords":[${'x,'.repeat(count)}{"body":"${count}"}]}]}]}`,
    );
  expect((await send(10_000)).partialSuccess.rejectedLogRecords).toBe('10000');
  expect(await send(10_001)).toMatchObject({ status: 400, message: expect.stringContaining('Over 10,000') });
  expect(await server.texts()).toEqual(['10000']);
});

test('values may be nested 100 deep, and a record with deeper ones is rejected alone', async () => {
  const inMaps = (depth) =>
    Array.from({ length: depth }).reduce(
      (value) => field(6, field(1, field(1, Buffer.from('in')), field(2, value))),
      field(1, Buffer.from('core')),
    );
  const abyss = `{"body":${'['.repeat(MEBIBYTE)}${']'.repeat(MEBIBYTE)}}`;
  const records = [100, 101].map((depth) => JSON.stringify(recordOf(nested(depth))));
  for (const [encoding, body] of [
    ['protobuf', field(1, field(2, ...[100, 101, 3000].map((depth) => field(2, field(5, inMaps(depth))))))],
    ['json', `{"resourceLogs":[{"scopeLogs":[{"logRecords":[${records},${abyss}]}]}]}`],
  ]) {
    const server = await shared.tenant();
    expect((await sendOtlp(server, encoding, body)).partialSuccess).toEqual({
      rejectedLogRecords: '2',
      errorMessage: expect.stringContaining('nested over 100 deep'),
    });
    expect(await server.texts()).toEqual([JSON.stringify(nested(100))]);
  }
});

test('protobuf may have a damaged record, unknown fields, and its resource last', async () => {
  const server = await shared.tenant();
  const resource = field(1, encode('Resource', { attributes: attributesOf({ 'service.name': 'late' }) }));
  const damaged = field(2, Buffer.from('2a7f0a', 'hex'));
  const body = field(1, field(2, good('one'), damaged, field(77, Buffer.from('?')), good('two')), resource);
  expect((await sendOtlp(server, 'protobuf', body)).partialSuccess.rejectedLogRecords).toBe('1');
  expect(await server.texts('source=late')).toEqual(['one', 'two']);
});

test('JSON may have a damaged record, other spellings, bare long numbers, and its resource last', async () => {
  const server = await shared.tenant();
  const odd = `{"time_unix_nano":${NANOS},"severity_number":"SEVERITY_NUMBER_WARN","body":"odd","new":[1],
    "trace_id":"${Buffer.from(TRACE_ID, 'hex').toString('base64')}","spanId":"EEE19B7EC3C1B174",
    "attributes":[{"key":"id","value":{"intValue": 9007199254740993}},{"key":"bare","value":5}]}`;
  const body = `{"resource_logs":[{"scope_logs":[{"log_records":[{"body":{"stringValue":"\\q"}},7,${odd}]}],
    "resource":{"attributes":[{"key":"service.name","value":{"string_value":"late"}}]}}]}`;
  expect((await sendOtlp(server, 'json', body)).partialSuccess.rejectedLogRecords).toBe('2');
  expect(await server.texts('source=late _level=warn')).toEqual([
    `{"timeUnixNano":"${NANOS}","severityNumber":"SEVERITY_NUMBER_WARN","body":"odd","traceId":"${TRACE_ID}",` +
      '"spanId":"eee19b7ec3c1b174","id":9007199254740993,"bare":5}',
  ]);
  for (const other of [
    '{"resourceSpans":[{}]}',
    '{"event":"e"}',
    '{"resourceLogs":7}',
    '{"resourceLogs":[,]}',
    '[]',
    'text',
  ])
    expect((await sendOtlp(server, 'json', other)).status, other).toBe(400);
});

test('an odd group in JSON costs no other, and is reported', async () => {
  const server = await shared.tenant();
  const odd = [null, 7, { resource: {}, future: [] }, { scopeLogs: {} }, { scopeLogs: [null, { logRecords: 'x' }] }];
  const resourceLogs = [...odd, { resource: {}, future: 1 }, { ...resourceOf([recordOf('kept')]), future: [1] }];
  expect(await sendOtlp(server, 'json', { resourceLogs })).toMatchObject({
    status: 200,
    partialSuccess: { rejectedLogRecords: '6', errorMessage: expect.stringContaining('not an object') },
  });
  expect(await server.texts()).toEqual(['kept']);
});

test('unknown keys stand in for a missing body, and a value that JSON cannot hold is null', async () => {
  const server = await shared.tenant();
  const attributes = [{ key: 'ratio', value: { doubleValue: null } }];
  const records = [{ message: 'hi' }, { flags: 1, dropped_attributes_count: 0 }, { body: 'b', future: 1, attributes }];
  await sendOtlp(server, 'json', exportOf(records));
  expect(await server.texts()).toEqual(['{"message":"hi"}', '{"timeUnixNano":"0","body":"b","ratio":null}']);
});

describe('the parser', () => {
  const defaults = { index: 'main', peer: 'p', source: 's' };
  const parse = (encoding, body) => OTLP.parse(Buffer.from(body), { defaults, isJson: encoding === 'json' });
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      fc.oneof(fc.string({ unit: 'grapheme' }), fc.boolean(), fc.integer(), fc.constant(null)),
      fc.array(tie('value'), { maxLength: 3 }),
      fc.dictionary(fc.stringMatching(/^k[\w ."\\]{0,4}$/), tie('value'), { maxKeys: 3 }),
    ),
  }));

  test("shares a resource's fields among its scopes", () => {
    const resource = field(1, encode('Resource', { attributes: attributesOf(labelsOf(50)) }));
    const [{ streams }] = parse('protobuf', field(1, resource, ...scopes(3000))).batches;
    expect(streams).toHaveLength(3000);
    expect(streams[2999].fields[0]).toBe(streams[0].fields[0]);
  });

  test('tells long labels apart by their last character, and knows them again', () => {
    const resourceLogs = [...'aba'].map((last) => resourceOf([recordOf('up')], { long: 'x'.repeat(20_000) + last }));
    const [{ streams }] = parse('json', JSON.stringify({ resourceLogs })).batches;
    expect(streams.map(({ fields }) => fields[0][1].at(-1))).toEqual(['a', 'b']);
  });

  test('refuses over a million indexed fields', () => {
    const resourceLogs = Array.from({ length: 1001 }, (_, i) => resourceOf([{ body: 'a' }], { all: [`v${i}`] }));
    const body = JSON.stringify({ resourceLogs }).replaceAll('"values":[', `"values":[${'1,'.repeat(999)}`);
    expect(() => parse('json', body)).toThrow(/1,000,000 indexed fields/);
  });

  test('gives back any value, in either encoding', () => {
    fc.assert(
      fc.property(value, fc.constantFrom(...ENCODINGS), (given, encoding) => {
        const [{ text }] = parse(encoding, bodyIn(encoding, exportOf([recordOf('b', { given })]))).batches;
        expect(JSON.parse(Buffer.from(text))).toEqual({ timeUnixNano: NANOS, body: 'b', given });
      }),
      { seed: 1, numRuns: 300 },
    );
  });

  test('never fails in any way but a 400 when bytes are changed', () => {
    const request = exportOf(
      [recordOf({ a: [1n, 0.5] }, { b: true }, { traceId: TRACE_ID })],
      { c: 'd' },
      { name: 'e' },
    );
    const changes = fc.array(fc.tuple(fc.nat(), fc.nat(255)), { minLength: 1, maxLength: 3 });
    fc.assert(
      fc.property(changes, fc.constantFrom(...ENCODINGS), (changed, encoding) => {
        const body = Buffer.from(bodyIn(encoding, request));
        for (const [at, byte] of changed) body[at % body.length] = byte;
        try {
          parse(encoding, body);
        } catch (error) {
          expect(error).toMatchObject({ status: 400, message: expect.not.stringMatching(/undefined|null/) });
        }
      }),
      { seed: 1, numRuns: 3000 },
    );
  });
});
