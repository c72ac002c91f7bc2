/** A search of files with no store must give what a store of them gives, although it parses only parts of them. */

import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { open } from '../../src/index.js';
import { LocalSearcher } from '../../src/search/transports/local.js';
import { resultsOf, searchIn } from '../support/direct.js';
import { seeded } from '../support/log-lines.js';
import { scratch } from '../support/scratch.js';
import { shortOrSoak } from '../support/soak.js';

const MONTHS = 'Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec'.split(' ');
const MODIFIED = '2028-06-01T00:00:00Z';

function stampsOf(date, tz) {
  const wall = date.toLocaleString('sv', { timeZone: tz });
  const [, year, month, day, clock] = /(\d+)-(\d+)-(\d+) (.*)/.exec(wall);
  return { iso: date.toISOString(), wall, year, month, day, clock, name: MONTHS[month - 1] };
}

// biome-ignore format: a table
const FORMATS = {
  logfmt: (t, text) => `${t.iso} level=info msg="${text}"`,
  json: (t, text) => `{"time":"${t.iso}","level":"info","msg":"${text}"}`,
  local: (t, text) => `${t.wall} INFO [main] shop.Cart - ${text}`,
  syslog: (t, text) => `${t.name} ${t.day} ${t.clock} web${t.clock.at(-1)} sshd[7]: ${text}`,
  dayFirst: (t, text) => `${t.day}/${t.month}/${t.year} ${t.clock} INFO ${text}`,
  timeOnly: (t, text) => `${t.clock} INFO ${text}`,
  access: (t, text) => `10.0.0.1 - - [${t.day}/${t.name}/${t.year}:${t.clock} +0000] "GET / HTTP/1.1" 200 5 "-" "${text}"`,
  untimed: (_, text) => `note ${text}`,
  table: (t, text, i) => (i === 0 ? 'time,level,note' : `${t.iso},info,${text}`),
  cri: (t, text) => `${t.iso} stdout P ${text.slice(0, -3)}\n${t.iso} stdout F ${text.slice(-3)}`,
};

/** Each has the word "kiwi" in some decoding, but for the last few, which only nearly do. */
// biome-ignore format: a table
const SPELLINGS = [
  'kiwi', 'KIWI', 'user=kiwi', 'a\\nkiwi', 'a%20kiwi', 'a#012kiwi', 'a\\u0020kiwi', '\\u006biwi', 'ki%77i', 'ki\\\\u0077i', 'ki\x1b[0mwi',
  'ki#033[0mwi', 'ki\\u001b[0mwi', '\u212aiwi', 'k\u0130wi', '\\u212Aiwi', '%E2%84%AAiwi', 'from 10.9.8.7', 'from 10%2E9.8.7', 'größe', 'GRÖßE', '日本',
  '\\u65e5\\u672c', 'kiwis', 'akiwi', '110.9.8.7',
];
// biome-ignore format: a table
const QUERIES = [
  'kiwi', 'user=kiwi', 'kiwi*', '*iwi', '10.9.8.7', 'größe', '日本', 'kiwi OR 日本', 'kiwi NOT deep', 'work kiwi', '* | regex "kiwis?"',
  'kiwi | stats count first(_line) by host source', 'kiwi | head 3',
];

function logOf(seed, format, tz) {
  const { below, pick } = seeded(seed);
  // The year ends, or the clocks go back, within many of the logs.
  let time = Date.parse(pick(['2026-12-31T23:00:00Z', '2026-10-24T23:40:00Z', '2026-03-12T22:00:00Z']));
  const step = pick([100, 2000, 2000, 60_000, 4_000_000]);
  const stamps = new Map();
  const lines = Array.from({ length: 3000 }, (_, i) => {
    time += below(step * 2);
    const second = Math.floor(time / 1000);
    if (!stamps.has(second)) stamps.set(second, stampsOf(new Date(time), tz));
    const text = `did some work on item ${i} of many${below(300) === 0 ? ` ${pick(SPELLINGS)}` : ''}`;
    const frames = below(400) === 0 ? pick([3, 200, 1500]) : 0;
    const trace = `${'\n\tat shop.Cart.run(Cart.java:42)'.repeat(frames)}\n\tat deep ${pick(SPELLINGS)}`;
    return FORMATS[format](stamps.get(second), text, i) + (frames && format !== 'table' ? trace : '');
  });
  const text = lines.join('\n') + pick(['\n', ' kiwi']);
  return below(5) === 0 ? text.replaceAll('\n', '\r\n') : text;
}

async function bothWays(files) {
  const folder = scratch(files, MODIFIED);
  const store = await open(join(scratch(), 'store'));
  return async (request) => {
    if (!store.folder.exists()) await store.ingest(folder, { tz: request.tz });
    const { rows, parsed } = await searchIn(folder, request);
    expect(rows, request.query).toEqual(await resultsOf(new LocalSearcher({ store: store.folder }), request));
    return { rows, parsed };
  };
}

const seeds = Array.from({ length: shortOrSoak(2, 60) }, (_, i) => i);

test.each(Object.keys(FORMATS).flatMap((format) => seeds.map((seed) => [format, seed])))(
  'a %s log gives the rows of its store, with seed %i',
  async (format, round) => {
    const seed = round * 100 + format.length;
    const tz = round % 2 ? 'Europe/Berlin' : 'UTC';
    const files = { 'a.log': logOf(seed, format, tz), 'b.log.gz': gzipSync(logOf(seed + 50, format, tz)) };
    const search = await bothWays(files);
    let found = 0;
    for (const query of QUERIES) found += (await search({ query, tz })).rows.length;
    for (const [before, after] of [
      [2, 0],
      [0, 1],
      [70, 70],
    ])
      await search({ query: 'kiwi', tz, context: { before, after }, fields: ['_line', 'source', '_time', '_raw'] });
    expect(found).toBeGreaterThan(10);
  },
);

const quiet = (format, count, from = 0) =>
  Array.from({ length: count }, (_, i) => {
    const date = new Date(Date.UTC(2026, 4, 20) + (from + i) * 500);
    const [iso, clock] = [date.toISOString(), date.toISOString().slice(11, 19)];
    const stamps = { iso, clock, wall: `2026-05-20 ${clock}`, year: 2026, month: '05', day: 20, name: 'May' };
    return `${FORMATS[format](stamps, `did some work on item ${from + i} of many`, from + i)}\n`;
  }).join('');

test.each(['logfmt', 'json', 'local', 'syslog', 'access'])(
  'little of a %s log is parsed for a rare word',
  async (format) => {
    const text = quiet(format, 60_000).replace('item 55000 ', 'item kiwi ');
    const search = await bothWays({ 'a.log': text, 'b.log.gz': gzipSync(text.replaceAll('work', 'play')) });
    const { rows, parsed } = await search({ query: 'work kiwi', tz: 'UTC' });
    expect((await search({ query: 'kiwi', tz: 'UTC' })).rows.map(({ _line }) => _line)).toEqual(['55001', '55001']);
    expect([rows.length, parsed < 0.05]).toEqual([1, true]);
  },
);

test('each spelling is found wherever it falls on the edge of a block, a piece or a window', async () => {
  const text = quiet('logfmt', 62_000);
  const files = {};
  for (const [i, spelling] of ['kiwi', 'ki\\u0077i', 'ki%77i'].entries()) {
    const bytes = Buffer.from(text.replaceAll('work', `job${i}`));
    for (const edge of [9 * 4096, 512 * 1024, 4 * 1024 * 1024]) bytes.write(` ${spelling} `, edge - 3 - i);
    Object.assign(files, { [`${i}.log`]: bytes, [`${i}-.log.gz`]: gzipSync(bytes.with(-3, 0x58)) });
  }
  expect((await (await bothWays(files))({ query: 'kiwi', tz: 'UTC' })).rows).toHaveLength(18);
});

test('matches that do not fit in memory still come in order', async () => {
  const search = await bothWays({ 'a.log': quiet('logfmt', 4000), 'b.log': quiet('json', 4000, 2000) });
  for (const oldestFirst of [false, true]) {
    const request = { query: '*', oldestFirst, fields: ['_raw'], tuning: { maxWaitingBytes: 100_000 } };
    expect((await search(request)).rows).toHaveLength(8000);
    expect((await search({ ...request, limit: 2500 })).rows).toHaveLength(2500);
  }
});
