import { expect, test } from 'vitest';
import { addEvent, allEvents, has, noEvents } from '../../src/bucket/event-set.js';
import { NamedField } from '../../src/fields/column-fields.js';
import { EventCursor, eventFieldReader } from '../../src/fields/event-fields.js';
import { BUILT_IN_FORMATS } from '../../src/fields/stream-formats.js';
import { readVector } from '../../src/search/scan/field-vectors.js';
import { builtBucket } from '../support/built-bucket.js';
import { FIELD_NAMES, mutatedEvents, seeded } from '../support/log-lines.js';
import { storeOf } from '../support/memory-store.js';
import { collect } from '../support/scratch.js';
import { shortOrSoak } from '../support/soak.js';
import { holds, queryText } from './oracle.js';

const FIRST_SEED = Number(process.env.SEED ?? 0);

test('a field that comes from columns is what the formats read in the whole event', async () => {
  const fields = FIELD_NAMES.map((name) => [name, new NamedField(name, BUILT_IN_FORMATS), eventFieldReader(name)]);
  const proved = new Map();
  for (let seed = FIRST_SEED; seed < FIRST_SEED + shortOrSoak(120, 10_000); seed++) {
    const reader = builtBucket(mutatedEvents(seed, 100, 0.6));
    for (const info of await (await reader.openLexicon()).slices()) {
      const [slice] = await reader.readSlices([info]);
      const block = await reader.openBlock(info);
      const rowsWith = async (word) => {
        const rows = noEvents(block.count);
        for (let row = 0; row < block.count; row++)
          if (new EventCursor(slice, 'main').moveTo(row).text.includes(word)) addEvent(rows, row);
        return rows;
      };
      for (const [name, field, read] of fields) {
        const vector = await readVector({ block, index: 'main', rowsWith }, field, allEvents(block.count));
        const ids = vector.ids.view().slice();
        for (let row = 0; row < block.count; row++) {
          if (!has(vector.proved, row)) continue;
          const event = new EventCursor(slice, 'main').moveTo(row);
          const [found, wanted] = [vector.values[ids[row]], read(event)];
          const { sourcetype } = event.stream;
          if (found !== wanted)
            expect(found, `${name} of ${JSON.stringify(event.text)} as ${sourcetype}, seed ${seed}`).toEqual(wanted);
          if (wanted !== undefined) proved.set(`${sourcetype} ${name}`, (proved.get(`${sourcetype} ${name}`) ?? 0) + 1);
        }
      }
      block.close();
    }
  }
  // The test would prove little if the columns seldom answered.
  const common =
    `json user, json _level, json req.status, logfmt user, logfmt level, logfmt _level, access_combined clientip,
    access_combined uri_path, syslog process, syslog src, text level, text logger, csv user`.split(/,\s+/);
  expect(common.filter((name) => !(proved.get(name) > 50))).toEqual([]);
});

const storeOfEvents = (events, options) =>
  storeOf(
    events.map(({ text, time, zone, stream }) => ({ text, micros: time, zone, ...stream })),
    options,
  );

/** Words and phrases from the events, often cut inside a word or across the edge of a value. */
function patternFrom(events, { below, pick }) {
  const text = pick(events)
    .text.toString()
    .replace(/[*\ufffd]/g, ' ');
  const pieces = text.match(/[\p{L}\p{N}]+|[^\p{L}\p{N}]+/gu) ?? ['x'];
  const first = below(pieces.length);
  const phrase = [
    ...(pieces
      .slice(first, first + pick([1, 1, 1, 3, 3, 5, 7, 2]))
      .join('')
      .trim() || 'reset'),
  ];
  if (below(4) > 0) return phrase.join('');
  phrase.splice(pick([0, phrase.length, below(phrase.length)]), below(3), '*');
  return `${below(3) ? '' : '*'}${phrase.slice(below(3) ? 0 : 1).join('')}${below(3) ? '' : '*'}` || '*';
}

test('columns, a scan and a naive oracle find the same words and phrases in split events', async () => {
  let hits = 0;
  const runs = shortOrSoak(12, 1500);
  for (let seed = FIRST_SEED; seed < FIRST_SEED + runs; seed++) {
    const draw = seeded(seed);
    // The oracle knows neither rsyslog's escapes nor nested ones.
    const events = mutatedEvents(seed, 60).filter(({ text }) => !/#0|\\\\|\x1b(?!\[31m)|\\U/.test(text));
    const store = await storeOfEvents(events, { perBucket: 40, sliceBytes: draw.pick([1500, 50_000]) });
    for (let i = 0; i < 30; i++) {
      const term = () => ({ kind: 'term', text: patternFrom(events, draw), matchCase: draw.below(10) === 0 });
      const not = () => ({ kind: 'NOT', operand: term() });
      const query = draw.pick([
        term,
        term,
        term,
        not,
        () => ({ kind: draw.pick(['AND', 'OR']), operands: [term(), draw.pick([term, not])()] }),
      ])();
      const text = queryText(query);
      const wanted = events.flatMap((event, line) =>
        holds(query, { text: event.text.toString(), fields: {} }) ? line + 1 : [],
      );
      for (const scan of [false, true]) {
        const lines = (await collect(store.search(text, { scan }))).map(({ _line }) => Number(_line));
        expect(
          lines.sort((a, b) => a - b),
          `${text} scan=${scan}, seed ${seed}`,
        ).toEqual(wanted);
      }
      expect(await collect(store.search(`${text} | stats count`)), `${text}, seed ${seed}`).toEqual([
        { count: `${wanted.length}` },
      ]);
      hits += Math.sign(wanted.length);
    }
  }
  expect(hits).toBeGreaterThan(20 * runs);
});

// biome-ignore format: a table
const CLAUSES = [
  '*', '*', 'level=error', 'level>=warn', '_level=info', 'user=bob', 'user!=bob', 'NOT user=*', 'status>=404', 'status IN (200, 503) ms<5', 'src=10.1.*',
  'src=10.0.0.0/15', 'user=alice OR status=404', 'reset OR level=warn', 'NOT (host=web1 status=200)', 'process=sshd action=failure', 'level::error',
  'method=GET uri_path=/login', 'source=s1.log "connection reset"', 'time=*:1*', 'index=main NOT logger=*', 'earliest=1 latest=1780000000',
];
// biome-ignore format: a table
const COMMANDS = [
  'stats count by A', 'stats count dc(A) values(B) by host', 'stats avg(ms) sum(status) max(A) median(bytes) stdev(price) by B', 'top 50 A by B', 'rare A',
  'stats first(A) last(B) list(A) earliest(B)', 'timechart span=1y count by A', 'table _time _line A B', 'eval x=len(A).B | stats count by x',
  'where isnotnull(A) | stats count(eval(B="bob")) AS n', 'rex field=A "(?<x>\\w+)$" | top x', 'rex "order (?<n>\\d+)" | stats sum(n) count by A',
  'rex "reset (?<x>\\w+)" | stats count by x', 'regex "from 10\\.\\d" | stats count by A', 'rex "(?<x>\\d\\d) (?<A>\\w+)" | stats count by A x',
  'rex "(?i)web(?<x>.+)" | stats count by x', 'rex "sshd(?<x>.*)" | stats count by x', 'regex _raw!="INFO \\S+" | stats count',
  'rex "(?<=: )Failed (?<x>\\w+)" | stats count by x', 'regex "^Connection" | stats count', 'regex "ERROR .{1,40} reset" | top A',
  'rex "user=(?<B>.*)" | table _line B', 'regex "peer$" | stats count', 'makemv delim="/" A | mvexpand A | stats count by A', 'head 7 | table _line A',
];

test('filters and commands give the same rows from columns as from a scan', async () => {
  let hits = 0;
  const runs = shortOrSoak(12, 1500);
  for (let seed = FIRST_SEED; seed < FIRST_SEED + runs; seed++) {
    const { pick } = seeded(seed);
    const store = await storeOfEvents(mutatedEvents(seed, 200, 0.2), {
      perBucket: 120,
      sliceBytes: pick([4000, 50_000]),
    });
    for (let i = 0; i < 30; i++) {
      const names = FIELD_NAMES.filter((name) => /^[a-z_]+$/.test(name) && name !== '_level');
      const a = pick(['user', 'status', 'level', pick(names)]);
      const b = pick(names.filter((name) => name !== a));
      const query = `${pick(CLAUSES)} | ${pick(COMMANDS)
        .replace(/\bA\b(?!S)/g, a)
        .replace(/\bB\b/g, b)}`;
      const rows = await collect(store.search(query));
      expect(rows, `${query}, seed ${seed}`).toEqual(await collect(store.search(query, { scan: true })));
      hits += Math.sign(rows.length);
    }
  }
  expect(hits).toBeGreaterThan(10 * runs);
});

test('the newest few of a large block come in order, however many pages are taken', async () => {
  const { below } = seeded(1);
  const events = Array.from({ length: 6000 }, (_, i) => ({
    text: `n=${i} k=${i % 3} pad=${'x'.repeat(80)}`,
    seconds: below(500) + 1,
    sourceId: `s${i % 2}`,
  }));
  const store = await storeOf(events, { perBucket: 4000, bucketBytes: 2 ** 20 });
  for (const query of ['*', 'k!=1', '* | where k>0 | table n', 'k=1 | head 300 | table n'])
    for (const oldestFirst of [false, true]) {
      const numbers = async (scan) =>
        (await collect(store.search(query, { scan, oldestFirst }))).map(({ n }) => n).join();
      expect(await numbers(false), query).toBe(await numbers(true));
    }
  const few = store.search('* | head 10');
  await collect(few);
  expect(few.stats.events.examined).toBeLessThan(2000);
});

test('random() is drawn for each event, though their columns are alike', async () => {
  const store = await storeOf(Array(50).fill('a=1 b=2'));
  const [{ n }] = await collect(store.search('* | eval r=random() | stats dc(r) AS n'));
  expect(Number(n)).toBeGreaterThan(45);
  const [spelled] = await collect(store.search('* | foreach dom [eval r=ran<<FIELD>>()] | stats dc(r) AS n'));
  expect(Number(spelled.n)).toBeGreaterThan(45);
});

test('blocks with thousands of skeletons or columns give the same rows as a scan', async () => {
  const sparse = Array.from(
    { length: 6000 },
    (_, i) => `{"k${i % 45}":"ok go","j${Math.floor(i / 45) % 90}":"v${i % 9}"}`,
  );
  const store = await storeOf([...sparse, ...Array(500).fill('{"k3":"ok","j4":"v1"}')], {
    perBucket: 7000,
    bucketBytes: 2 ** 25,
  });
  for (const query of [
    'NOT j3=v2 NOT j4=v1 | stats count',
    '* | stats count by k3 j4',
    '"ok go" | stats count',
    'v* | top j4',
  ]) {
    const rows = await collect(store.search(query));
    expect(rows.length, query).toBeGreaterThan(0);
    expect(rows, query).toEqual(await collect(store.search(query, { scan: true })));
  }
});
