import fc from 'fast-check';
import { expect, test } from 'vitest';
import { ALL_TIME } from '../../../src/spl/context.js';
import { QueryParser } from '../../../src/spl/parse/parse.js';
import { MemoryScope } from '../../../src/spl/runtime/memory.js';
import { STATS_FUNCTIONS } from '../../../src/spl/stats/functions/index.js';
import { zoneNamed } from '../../../src/time/zone.js';
import { shortOrSoak } from '../../support/soak.js';

const environment = { now: 0, zone: zoneNamed('Asia/Kathmandu'), range: ALL_TIME, parseTime() {}, warn() {} };

function starter(text) {
  const [{ command }] = new QueryParser(environment).stepsText(text);
  return () => command.start({ ...environment, memory: new MemoryScope() });
}

const resultOf = (aggregate) => [Array.from(aggregate.finish(), (row) => [...row].map(String)), aggregate.columns()];

/** Adds each row to aggregate number `part`, in the order of `turn`, and merges them as the scan threads' are. */
function summed(start, events, parts = 1) {
  const aggregates = Array.from({ length: parts }, start);
  const ranked = events.map((event, i) => ({ ...event, i }));
  const rank = [0, 0, 0, 0];
  for (const { fields, part, i } of parts === 1 ? ranked : ranked.sort((a, b) => a.turn - b.turn)) {
    [rank[0], rank[2]] = [i >> 2, i];
    const row = new Map(Object.entries(fields).filter(([, value]) => value !== undefined));
    aggregates[part % parts].add(row, rank);
  }
  for (const other of aggregates.slice(1)) aggregates[0].merge(structuredClone(other.state()));
  return resultOf(aggregates[0]);
}

const number = fc.oneof(
  fc.integer({ min: -3, max: 3 }),
  fc.integer({ min: -9999, max: 9999 }).map((cents) => cents / 100),
  fc.maxSafeInteger(),
  fc.double({ noNaN: true, noDefaultInfinity: true }).map((double) => double + 0),
);
const value = fc.oneof(number, number.map(String), fc.constantFrom('x', '1.0', ['2', 'y', '2'], undefined));
const time = fc
  .tuple(fc.constantFrom(1, 60, 4000, 90_000, 2e6), fc.nat(20))
  .map(([step, n]) => 1_767_290_000 + step * n);
const group = fc.constantFrom('a', 'b', 'c', 'd', ['a', 'b'], undefined);
const events = fc.array(
  fc.record({ fields: fc.record({ _time: time, g: group, h: group, n: value }), part: fc.nat(11), turn: fc.nat() }),
  { maxLength: 30, size: 'max' },
);

const calls = STATS_FUNCTIONS.map(({ name, takesPercent, isTimechartOnly }) => {
  const call = name === 'sparkline' ? 'sparkline(avg(n))' : `${name}${takesPercent ? 37 : ''}(n)`;
  return `${isTimechartOnly ? 'timechart' : 'stats'} ${call} by g`;
});

test.each([
  ...calls,
  'stats count allnum=t sum(n) latest(*) by g h',
  'timechart span=1d sum(n) by n span=10',
  'timechart count',
  'timechart limit=2 avg(n) by g',
  'timechart bins=7 limit=1 list(n) dc(n) first(n) by g',
  'timechart span=1w eval(sum(n) / count)',
  'chart limit=2 max(n) over g by h',
  'chart count over n by g bins=4',
  'top 2 n by g useother=t',
  'rare g h',
  'fieldsummary',
])('%s is the same however the rows are split and merged', (text) => {
  const start = starter(text);
  fc.assert(
    fc.property(events, fc.integer({ min: 2, max: 4 }), (all, parts) => {
      expect(summed(start, all, parts)).toEqual(summed(start, all));
    }),
    { seed: 7, numRuns: shortOrSoak(25, 300) },
  );
});

test.each(['stats median(n) p1(n) upperperc99(n) list(n)', 'fieldsummary'])('so is %s past its exact size', (text) => {
  const all = Array.from({ length: 45_000 }, (_, i) => ({
    fields: { n: Math.sin(i) * 1000 },
    part: i < 30_000 ? 1 : i,
    turn: (i * 7919) % 45_000,
  }));
  const start = starter(text);
  const whole = summed(start, all);
  for (const parts of [2, 9]) expect(summed(start, all, parts)).toEqual(whole);
});

test.each(['stats count', 'timechart count', 'timechart span=1d count as n'])('%s can be given counts', (text) => {
  const start = starter(text);
  fc.assert(
    fc.property(fc.array(fc.array(time, { minLength: 1, maxLength: 3 })), (stretches) => {
      const counted = start();
      for (const times of stretches) {
        const [earliest, latest] = [Math.min(...times) * 1e6, Math.max(...times) * 1e6];
        if (counted.counter.isOneBin(earliest, latest)) counted.counter.add(earliest, times.length);
        else for (const _time of times) counted.add(new Map([['_time', _time]]), [0, 0, 0, 0]);
      }
      const rows = stretches.flat().map((_time) => ({ fields: { _time }, part: 0 }));
      expect(resultOf(counted)).toEqual(summed(start, rows));
    }),
    { seed: 8 },
  );
});

test('only a plain count offers a counter', () => {
  for (const text of ['stats count(n)', 'stats count by g', 'timechart count by g', 'timechart eval(count * 2)'])
    expect(starter(text)().counter).toBeUndefined();
});

test('too many groups stop with advice', () => {
  const aggregate = starter('stats count by g')();
  const long = 'x'.repeat(4_000_000);
  expect(() => {
    for (let i = 0; i < 100; i++) aggregate.add(new Map([['g', i + long]]), [i, 0, 0, 0]);
  }).toThrow(expect.objectContaining({ code: 'LIMIT_EXCEEDED', remedy: expect.stringMatching(/fewer distinct/) }));
});
