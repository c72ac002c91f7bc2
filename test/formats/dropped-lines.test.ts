/** Which lines at the top of a table, or among its rows, make no event. */

import { expect, test } from 'vitest';
import { memoryStore } from '../support/memory-store.js';
import { asText, collect, scratch } from '../support/scratch.js';

async function read(lines, name) {
  const store = memoryStore();
  await store.ingest(scratch({ [name]: asText(lines) }, '2026-03-20T12:00:00Z'), { tz: 'UTC' });
  const events = (await collect(store.search('*'))).sort((a, b) => a._line - b._line);
  return { events, texts: events.map(({ _raw }) => _raw) };
}

const NAMES = ['a.log', 'a.csv'];
const HEADER = 'host,check,time';
const ROWS = ['web1,disk,2026-03-14T09:00:00Z', 'web2,cpu,2026-03-14T09:00:01Z'];

test.each([
  'ERROR,payments,gateway timeout\nINFO,web,started\nWARN,db,slow query',
  'payments;error;timeout\nweb;info;started\ndb;warn;slow',
  'E|payments|timeout\nI|web|started\nW|db|slow',
  'FATAL\tDB\tDOWN\nINFO\tWEB\tUP\nWARN\tDNS\tSLOW',
  'ERROR,user,status\nINFO,web,started\nWARN,db,slow',
  'ERROR,payments,timeout',
  '[warn] disk full,retrying\n2026-03-14T09:00:00Z,started\n2026-03-14T09:00:01Z,stopped',
  'at 09:15,backup,failed\nnoon,sync,done\nlater,copy,fine',
  'payments,Error,timeout\nweb,ok,started\ndb,ok,slow',
  'ERROR,PAYMENTS,TIMEOUT\nOK,WEB,UP\nOK,DB,UP',
  'Information,Service,started\nWarning,Disk,slow\nError,Net,down',
  '14-Mar-26,backup,failed\n15-Mar-26,sync,ok\n16-Mar-26,copy,fine',
  'backup,failed,9am\nsync,ok,10am\ncopy,fine,11am',
  `web,started,${'and so on '.repeat(9)}etc\ndb,slow,wait\ndns,up,none`,
  'web1,disk,5\nweb2,cpu,none\nweb3,memory,7\nweb4,swap,8',
])('no line of %j is taken for a header', async (text) => {
  for (const name of NAMES) expect((await read([text], name)).texts.join('\n')).toBe(text);
});

test.each([
  'level,error,warning_count\ninfo,0,1\nwarn,2,3',
  'time,ERROR,WARN\n2026-03-14T09:00:00Z,1,2\n2026-03-14T09:00:01Z,3,4',
  'shard,ERROR,INFO\na,1,2\nb,3,4',
  'TIME,LEVEL,ERROR CODE\n2026-03-14T09:00:00Z,INFO,none\n2026-03-14T09:00:01Z,WARN,slow',
  'time,alert\n2026-03-14T09:00:00Z,critical\n2026-03-14T09:00:01Z,warning',
  'TS,WARNING COUNT TOTAL,code\n2026-03-14T09:00:00Z,1,a\n2026-03-14T09:00:01Z,2,b',
  'Time (UTC+01:00),host,code\n2026-03-14 09:00:00,web1,a\n2026-03-14 09:00:01,web2,b',
  `time,${'counter_'.repeat(12)},code\n2026-03-14T09:00:00Z,1,a\n2026-03-14T09:00:01Z,2,b`,
  'host,level,error\nweb1,INFO,none\nweb2,ERROR,disk full',
])('the first line of %j is a header', async (text) => {
  const [header, ...rows] = text.split('\n');
  for (const name of NAMES) {
    const { events, texts } = await read([header, ...rows, header, ...rows], name);
    expect(texts).toEqual([...rows, ...rows]);
    expect(events[0][header.split(',').at(-1)]).toBe(rows[0].split(',').at(-1));
  }
});

test('a line that may be a header or data is both', async () => {
  const lines = ['payments,gateway timeout,retry', 'web,started,none', 'db,slow query,wait'];
  expect(await read(lines, 'a.log')).toMatchObject({ texts: lines, events: [{}, { payments: 'web' }, {}] });
});

test('a comma within a timestamp makes no table', async () => {
  const lines = [
    'Starting printer, please wait',
    '2026-03-14 09:26:51,104 INFO up',
    '2026-03-14 09:26:52,310 ERROR jam',
  ];
  expect(await read(lines, 'a.log')).toMatchObject({ texts: lines, events: [{}, {}, { _level: 'error' }] });
});

test.each([
  [['Disk report', '# Exported: 2026-03-14', 'Error summary,,'], []],
  [['Report:,Disks,', 'Owner:,Ops,'], []],
  [['java.io.IOException: closed', '\tat A.b(A.java)'], ['java.io.IOException: closed\n\tat A.b(A.java)']],
  [['[   12.345678] usb reset'], ['[   12.345678] usb reset']],
  [['ERROR: could not open config'], ['ERROR: could not open config']],
  [['Disk report', 'level=warn msg=late', 'All hosts'], ['level=warn msg=late']],
  [
    ['exporter started at 08:59:58', 'warning,cache is cold'],
    ['exporter started at 08:59:58', 'warning,cache is cold'],
  ],
  [['[error] failed', '  at open', 'Caused by: ENOENT'], ['[error] failed\n  at open\nCaused by: ENOENT']],
])('of %j above a header, the events are %j', async (above, kept) => {
  for (const name of NAMES) {
    const { events, texts } = await read([...above, HEADER, ...ROWS], name);
    expect(texts).toEqual([...kept, ...ROWS]);
    expect(events.at(-1).check).toBe('cpu');
  }
});

test('a log line above a header has its own level and time', async () => {
  const { events } = await read(['2026-03-14T08:00:00Z ERROR no config', HEADER, ...ROWS], 'a.csv');
  expect(events[0]).toMatchObject({ _level: 'error', _time: '2026-03-14T08:00:00.000Z' });
});

test.each(NAMES)('the rows of %s have their fields and times under a header wider than the sample', async (name) => {
  const columns = Array.from({ length: 15_000 }, (_, i) => `measurement_number_${i}`);
  const rows = [1, 2].map((n) => `x,2026-03-14T09:00:0${n}Z,${columns.map(() => n)}`);
  const { events } = await read([`id,time,${columns}`, ...rows], name);
  expect(events.map(({ _time, measurement_number_14999: last }) => [_time, last])).toEqual([
    ['2026-03-14T09:00:01.000Z', '1'],
    ['2026-03-14T09:00:02.000Z', '2'],
  ]);
});

test('in a W3C log, only directives and titles are left out', async () => {
  const kept = [
    '#7 2026-03-14 09:00:00',
    '# connection lost',
    '#Remark: ERROR disk full',
    '#Warning: disk low',
    '# 2026-03-14 09:00:05 reopened',
  ];
  const directives = ['#Software: IIS', '#Date: 2026-03-14 09:00:00', '#Remark: rotated', '#Fields: id date time'];
  const { events, texts } = await read(['# Web log', ...directives, ...kept, '#close\t2026-03-14-10-00-00'], 'a.log');
  expect(texts).toEqual(kept);
  expect(events[0].id).toBe('#7');
});

test('text between JSON documents keeps its opening bracket', async () => {
  const texts = ['{\n "a": 1\n}', '[ERROR] failed', '[  12.5] reset', '{\n "a": 2\n}'];
  expect((await read(texts, 'a.json')).texts).toEqual(texts);
});

test("unwrapping a line of Docker's keeps its attrs", async () => {
  const record = (log, tag) => JSON.stringify({ log, stream: 'stdout', attrs: { tag }, time: '2026-03-14T09:00:00Z' });
  const { events } = await read([record('one ', 'web'), record('line\n', 'web'), record('two\n', 'db')], 'a.log');
  expect(events).toMatchObject([
    { _raw: 'one line', stream: 'stdout', tag: 'web' },
    { _raw: 'two', tag: 'db' },
  ]);
});
