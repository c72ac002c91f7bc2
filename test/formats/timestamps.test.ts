import { expect, test } from 'vitest';
import { MAX_EVENT_BYTES, MAX_EVENT_LINES } from '../../src/event/limits.js';
import { memoryStore } from '../support/memory-store.js';
import { collect, scratch } from '../support/scratch.js';

async function read(text, options = {}) {
  const store = memoryStore();
  const { notices } = await store.ingest(scratch({ 'app.log': text }, '2026-03-20T12:00:00Z'), {
    tz: 'UTC',
    ...options,
  });
  const events = (await collect(store.search('*', { oldestFirst: true }))).sort((a, b) => a._line - b._line);
  return { events, times: events.map(({ _time }) => _time), notes: notices.map(({ message }) => message).join('\n') };
}

// Each is the line of a log, whose next line has 54 where this has 53.
// biome-ignore format: a table
test.each([
  ['2026-03-14T09:26:53Z x'], ['2026-03-14 09:26:53,589 INFO x', '.589'], ['2026/03/14 9:26:53 x'], ['2026.3.14 09:26:53 x'],
  ['2026-03-14T09:26:53.123456789Z x', '.123456'], ['2026-03-14 10:26:53 +0100 x'], ['2026-03-14 04:26:53 EST x'],
  ['2026-03-14 06:26:53.589 -03 [77] LOG: x', '.589'], ['[14-Mar-2026 10:26:53 Europe/Berlin] x'],
  ['2026-03-14T14:56:53+05:30 x'], ['2026-03-14 11:26:53 GMT+2 x'], ['2026-03-14-09.26.53.589000 x', '.589'],
  ['20260314T092653Z x'], ['20260314 09:26:53 x'], ['20260314092653 x'], ['260314 092653 148 INFO x'], ['20260314-9:26:53:58|x', '.058'],
  ['03/14/2026 09:26:53 x'], ['14/03/2026 09:26:53 x'], ['14.03.26 09:26:53 x'], ['3/14/2026 9:26:53 AM x'], ['3/14/2026, 9:26:53\u202fam x'],
  ['Mar 14 09:26:53 host app: x'], ['MAR 14 2026 09:26:53 x'], ['March 14th, 2026 at 9:26:53 a.m. x'], ['14-Mar-2026 09:26:53.589 x', '.589'],
  ['[Sat Mar 14 09:26:53 2026] [error] x'], ['Sat Mar 14 10:26:53 CET 2026 x'], ['Sat, 14 Mar 2026 09:26:53 GMT x'], ['1:M 14 Mar 2026 09:26:53.589 * x', '.589'],
  ['I0314 09:26:53.589000 1 main.go:1] x', '.589'], ['03-14 09:26:53.589 1702 2395 D Tag: x', '.589'], ['[03.14 09:26:53] x'], ['2026年3月14日 09:26:53 x'],
  ['INFO [main] 2026-03-14 09:26:53 x'], ['api.log.2026-01-02_03:04:05 2026-03-14 09:26:53 x'], ['2026-03-14 09:26:53 due 2020-01-01 00:00:00'],
  ['Sat Mar 14 05:26:53 2026 -04:00 x'], ['Sat Mar 14 10:26:53 2026 +0100 x'], ['Sat Mar 14 10:26:53 CET 2026 +0500 x'], ['10:26:53 14/03/2026 +01:00 x'],
  ['мар 14 09:26:53 host app: x'], ['14 марта 2026 г. 9:26:53 x'], ['14 de marzo de 2026, 9:26:53 x'], ['14. März 2026 um 09:26:53 x'], ['maalis 14 09:26:53 host app: x'],
  [' 3月 14 09:26:53 host app: x'], ['3월 14 09:26:53 host app: x'], ['Μαρ 14 09:26:53 host app: x'], ['bře 14 09:26:53 host app: x'], ['2026. 03. 14. 09:26:53 x'],
  ['14. 3. 2026 9:26:53 x'], ['2026年03月14日 9:26:53 x'], ['2026년 3월 14일 오전 9:26:53 x'], ['14/03/2026 9:26:53 a.\u00a0m. x'],
  ['Mar-14-26 09:26:53 x'], ['2026:03:14-09:26:53 x'], ['[CET Mar 14 10:26:53] x'], ['192.0.2.1 -  -  [14/mars./2026:09:26:53 +0000] "GET / HTTP/1.1" 200 1'],
  ['level=info expires=2030-01-01T00:00:00Z ts=2026-03-14T09:26:53Z'], ['{"born":"1990-01-01T00:00:00Z","@timestamp":"2026-03-14T09:26:53Z"}'],
])('%s', async (line, fraction = '.000') => {
  const { times } = await read(`${line}\n${line.replace('53', '54')}\n`);
  expect(times).toEqual([53, 54].map((second) => `2026-03-14T09:26:${second}${fraction}Z`));
});

// biome-ignore format: a table
test.each([
  '14/03/2026 9:26:53 p. m.', '14/03/2026 09:26:53 p.\u202fm.', '2026-03-14 오후 9:26:53', '2026. 3. 14. 오후 9:26:53', '2026/3/14 下午 09:26:53',
  '2026/3/14 晚上9:26:53', '三月 14, 2026 9:26:53 下午', '3月 14, 2026 9:26:53 午後', '14/3/2026 9:26:53 μμ', '14/03/2026 9:26:53 م', '14/03/2026 9:26:53 CH',
  'mar 14, 2026 9:26:53 EM', 'März 14, 2026 9:26:53 nachm.', '14.03.2026 ÖS 9:26:53',
])('the evening in %s', async (time) => {
  const { times } = await read(`${time} x\n${time.replace('53', '54')} y\n`);
  expect(times).toEqual(['2026-03-14T21:26:53.000Z', '2026-03-14T21:26:54.000Z']);
});

// biome-ignore format: a table
test.each([
  ['beside a Croatian month', ['31 svi', '01 lip'], '2027-01-01', ['05-31', '06-01'], false],
  ['beside a Polish month', ['30 cze', '01 lip'], '2027-01-01', ['06-30', '07-01'], false],
  ['beside each other', ['30 lip', '01 srp'], '2027-01-01', ['06-30', '07-01'], false],
  ['in a file written in October', ['13 lis', '14 lis'], '2026-10-14', ['10-13', '10-14'], false],
  ['in a file written in November', ['13 lis', '14 lis'], '2026-11-14', ['11-13', '11-14'], false],
  ['with nothing to go by', ['13 srp', '14 srp'], '2027-01-01', ['08-13', '08-14'], true],
])('months that Croatian shares with Polish or Czech, %s', async (_, dates, written, days, isGuess) => {
  const store = memoryStore();
  const text = dates.map((date) => `${date} 2026 09:26:53 x\n`).join('');
  const { notices } = await store.ingest(scratch({ 'app.log': text }, `${written}T12:00:00Z`), { tz: 'UTC' });
  const events = await collect(store.search('*', { oldestFirst: true }));
  expect(events.map(({ _time }) => _time)).toEqual(days.map((day) => `2026-${day}T09:26:53.000Z`));
  expect(notices.some(({ message }) => message.includes('%{hr}'))).toBe(isGuess);
});

test('a time format can say that months are Croatian', async () => {
  const { times } = await read('13 srp 2025 09:26:53 x\n', { timeFormat: '%d %{hr} %Y %T' });
  expect(times).toEqual(['2025-07-13T09:26:53.000Z']);
});

test("a message that starts like another language's PM does not move its time", async () => {
  const { times } = await read(
    '2026-03-14 09:26:53 CH joined\n2026-03-14 09:26:54 em fila\n2026-03-14 09:26:55 下午茶\n',
  );
  expect(times).toEqual([53, 54, 55].map((second) => `2026-03-14T09:26:${second}.000Z`));
});

test('a TAI64N label is a time', async () => {
  const { times } = await read('@4000000069b529e7231b6d40 up\n@4000000069b529e800000000 down\n');
  expect(times).toEqual(['2026-03-14T09:26:53.589Z', '2026-03-14T09:26:54.000Z']);
});

test.each(['1773480413', '1773480413.000', '1773480413000', '1773480413000000', '1773480413000000000'])(
  'the epoch %s, in any column',
  async (epoch) => {
    for (const line of [
      `${epoch} x`,
      `- node7 ${epoch} x`,
      `{"id":7,"ts":${epoch}}`,
      `type=X msg=audit(${epoch}:7): x`,
    ]) {
      expect((await read(`${line}\n${line.replace('413', '414')}\n`)).times[0], line).toBe('2026-03-14T09:26:53.000Z');
    }
  },
);

test('the order of day and month is settled by a later line, or else is said to be a guess', async () => {
  const settled = await read(`${'02/03/2024 09:00:00 x\n'.repeat(20_000)}13/03/2024 09:00:00 x\n`);
  expect([settled.times[0], settled.notes]).toEqual(['2024-03-02T09:00:00.000Z', '']);
  expect((await read('02/03/2024 09:00:00 x\n')).notes).toContain('were read as month/day/year');
  expect((await read('02/03/2024 09:00:00 x\n', { timeFormat: '%d/%m/%Y %T' })).times).toEqual([
    '2024-03-02T09:00:00.000Z',
  ]);
});

test('the hour that repeats when clocks go back is read twice, in order', async () => {
  const { times } = await read(['02:50', '02:10', '03:00'].map((clock) => `2025-10-26 ${clock}:00 x\n`).join(''), {
    tz: 'Europe/Berlin',
  });
  expect(times).toEqual(['00:50', '01:10', '02:00'].map((clock) => `2025-10-26T${clock}:00.000Z`));
});

test('a given year is that of the first line, and goes on across New Year', async () => {
  const { times } = await read('Dec 31 23:59:59 h a: x\nJan  1 00:00:00 h a: x\n', { year: 2019 });
  expect(times).toEqual(['2019-12-31T23:59:59.000Z', '2020-01-01T00:00:00.000Z']);
});

test('an event past a limit is split and reported, and nothing is dropped', async () => {
  const start = '2026-03-14T09:26:53Z';
  for (const [text, glue] of [
    [`${start}${' word'.repeat(MAX_EVENT_BYTES / 4)}`, ''],
    [`${start}${'\n at frame'.repeat(MAX_EVENT_LINES)}`, '\n'],
  ]) {
    const { events, times, notes } = await read(`${text}\n`);
    expect(events.map(({ _raw }) => _raw).join(glue) === text).toBe(true);
    expect(times).toEqual(Array(2).fill('2026-03-14T09:26:53.000Z'));
    expect(notes).toContain('was split');
  }
});

test('--encoding picks the decoder', async () => {
  const { events } = await read(Buffer.from('2026-03-14T09:26:53Z user=José\n', 'latin1'), {
    encoding: 'windows-1252',
  });
  expect(events).toMatchObject([{ user: 'José' }]);
});

// biome-ignore format: a table
test.each([
  ['a padded month', ' 9月 30 23:59:59 oak app[1]: a\n10月  1 00:00:01 oak app[1]: b', ['2025-09-30T23:59:59.000Z', '2025-10-01T00:00:01.000Z']],
  ["Snort's hour", '03/14-18:05:10.500  [**] [1:2:3] a [**]\n03/14-18:35:10.500  [**] [1:2:3] b [**]', ['2026-03-14T18:05:10.500Z', '2026-03-14T18:35:10.500Z']],
  ["Snort's full alerts", '[**] [1:2:3] a [**]\n[Priority: 2]\n03/14-18:05:10.500 x\n\n[**] [1:2:3] b [**]\n[Priority: 2]\n03/14-18:35:10.500 x', ['2026-03-14T18:05:10.500Z', '2026-03-14T18:35:10.500Z']],
  ["Redis's signal handler", '1:M 14 Mar 2026 09:26:00.000 * up\n1:signal-handler (1773480413) Received SIGTERM', ['2026-03-14T09:26:00.000Z', '2026-03-14T09:26:53.000Z']],
  ["a driver's detail", '2026-03-14 09:26:53 ERROR a\nDETAIL:  Failing row contains (1, 2024-01-01 00:00:00).\n1 | 2024-01-05 10:00:00 | a\n2026-03-14 09:26:54 INFO b\n2026-03-14 09:26:55 INFO c', [53, 54, 55].map((second) => `2026-03-14T09:26:${second}.000Z`)],
  ['a number after the time', 'time,status\n2026-03-14 09:26:53,500', ['2026-03-14T09:26:53.000Z']],
  ["a column's zone", 'Time (PST),n\n2026-01-14 01:00:01,a', ['2026-01-14T09:00:01.000Z']],
  ["a key's zone", '{"time_jst":"2026-01-14 18:00:01"}', ['2026-01-14T09:00:01.000Z']],
])('%s', async (_name, text, times) => {
  expect((await read(`${text}\n`)).times).toEqual(times);
});

test.each([
  ['UTC', '15:00'],
  ['Asia/Shanghai', '01:00'],
])('a field that says CST, in the zone %s', async (tz, time) => {
  const { times } = await read('date=2026-01-14 time=09:00:01 timezone="CST"\n', { tz });
  expect(times).toEqual([`2026-01-14T${time}:01.000Z`]);
});

test.each([
  ['<r><time>2020-01-01T00:00:00Z</time><done>2026-03-14T09:26:53Z</done></r>', 'done'],
  [JSON.stringify({ log: '{"done":1773480413}\n', stream: 'stdout', time: '2020-01-01T00:00:00Z' }), 'done'],
  ['2 123456789012 eni-0a1 192.0.2.1 10.0.0.4 4000 443 6 1 40 1773480000 1773480413 ACCEPT OK', 'end'],
])('the time of %s can be named', async (line, timeField) => {
  expect(await read(`${line}\n`, { timeField })).toMatchObject({ times: ['2026-03-14T09:26:53.000Z'], notes: '' });
});
