import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { detect } from '../../src/formats/detect.js';
import { createParser } from '../../src/formats/readers.js';
import { valueStarts } from '../../src/formats/timestamps/anchor.js';
import { findOwnTimestamp, leadingTimestamp, searchText } from '../../src/formats/timestamps/own-timestamp.js';
import { zoneAfter } from '../../src/formats/timestamps/stated-zone.js';
import { RecentTimestamp } from '../../src/time/recent-timestamp.js';
import { strftime } from '../../src/time/strftime.js';
import { Timestamp } from '../../src/time/timestamp.js';
import { zoneNamed } from '../../src/time/zone.js';

const joined = (...parts) => fc.tuple(...parts.map((part) => fc.constantFrom(...part))).map((all) => all.join(''));

function readingOf(find, line) {
  const timestamp = new Timestamp();
  const found = find(timestamp, Buffer.from(`x\n${line}\n`), 2, 2 + Buffer.byteLength(line));
  const { year, month, day, hour, minute, second, micros, offset, epoch } = timestamp;
  const { match, anchor, isSure, zone } = found ?? {};
  const parts = [year, month, day, hour, minute, second, micros, offset, epoch];
  return found && [match.format.text, match.start, match.end, anchor, isSure, zone?.name, parts];
}

function eventsOf(lines, tz) {
  const [head, modified] = [Buffer.from(`${lines.join('\n')}\n`), Date.UTC(2027, 5) * 1000];
  const { state } = detect({ name: 'app.log', head, probes: [], modified, tz });
  const events = [];
  const sink = { add: (_bytes, ...event) => events.push(event) };
  createParser(state, { zone: zoneNamed(tz), modified, notify() {} }).read(head, true, sink);
  return { events, state };
}

/** The forms of a log's lines. Most lines have the first. */
const LOGS = [
  ['%FT%T.%3NZ a', '%F %T,%3N INFO a'],
  ['%F %T,%3N INFO a', '%b %e %T web sshd[1]: a'],
  ['%F %T CST a', '%F %T.%6N +0530 a'],
  ['%b %e %T web sshd[1]: a', '%FT%T.%3NZ a'],
  ['%b %e %T web sshd[1]: a', '%b %e %T web app[1]: %FT%T+02:00 a', '%b %e %T web app[1]: %FT%T-05:00 a'],
  ['%b %e %T web app[1]: %FT%T+02:00 a', '%b %e %T web sshd[1]: a', '%b %e %T web app[1]: %FT%T-05:00 a'],
  ['%T INFO a'],
  ['1.2.3.4 - - [%d/%b/%Y:%T -0700] "GET / HTTP/1.1" 200 1', '%F %T a'],
  ['{"time":"%F %T","tz":"Asia/Tokyo"}', '{"time":"%F %T","tz":"UTC"}'],
  ['{"date":"%F","time":"%T"}'],
];
/** Clocks change soon after some of these, and the year after the last. */
const STARTS = ['03-08T01:50', '11-01T01:50', '04-05T01:20', '10-04T01:50', '06-01T12:00', '12-31T23:50'];

test('a time that is counted from the start of its hour is the one that is worked out afresh', () => {
  const step = fc.tuple(fc.constantFrom(0, 0.25, 1, 59, 200, 600, -100, -1800, 86_400), fc.nat(7), fc.nat(9));
  const log = fc.record({
    forms: fc.constantFrom(...LOGS),
    start: fc.constantFrom(...STARTS),
    steps: fc.array(step, { minLength: 40, maxLength: 60 }),
    tz: fc.constantFrom(undefined, 'America/Chicago', 'Australia/Lord_Howe'),
  });
  const steps = [0, 1, -1800, 1].map((seconds) => [seconds, 0, 0]);
  const repeatedHour = { forms: LOGS[1], start: '11-01T01:50', steps, tz: 'America/Chicago' };
  fc.assert(
    fc.property(log, ({ forms, start, steps, tz }) => {
      let micros = Date.parse(`2026-${start}:00Z`) * 1000;
      const lines = steps.map(([seconds, form, leap]) => {
        micros += seconds * 1e6;
        const line = `${strftime(forms[form] ?? forms[0], micros, zoneNamed('UTC'))}          `;
        return leap === 5 ? line.replace(/(:\d\d):\d\d(?!:)/, '$1:60') : line;
      });
      const fast = eventsOf(lines, tz);
      // With nothing recalled, no two timestamps share an hour's id.
      const recall = vi.spyOn(RecentTimestamp.prototype, 'recall').mockReturnValue(false);
      const afresh = eventsOf(lines, tz);
      recall.mockRestore();
      expect(fast).toEqual(afresh);
    }),
    { seed: 1, numRuns: 300, examples: [[repeatedHour]] },
  );
});

test('a leading timestamp is the one that a search of the line finds', () => {
  const line = joined(
    ['', '', '', 'INFO ', 'I', 'CEST ', 'a=', '[', '7'],
    [
      '2026-03-14',
      'Mar  4',
      'MARCH 14, 2026',
      'JUNE 1',
      '14 de septiembre de 2026',
      '03/04/26',
      '20260314',
      '0314',
      '',
      `Mar${' '.repeat(28)}4`,
    ],
    ['T', ' ', ':', ' at ', ' [', '_'],
    ['09:26:53', '9:26:53', '09:6:53', '09.26.53', '09:26', '092653', '09:26:5'],
    ['', '.123', ',123456', ' PM', ' 2026-03-14'],
    ['', 'Z', ' +01:00', ' Europe/Berlin', '[Asia/Tokyo]'],
    ['', ' done', '=1 time=2026-01-01T00:00:00Z', ' a=1 ts=1773480415', '] a=1 b=2', ' | 3'],
  );
  let taken = 0;
  fc.assert(
    fc.property(line, (text) => {
      const fast = readingOf(leadingTimestamp, text);
      if (!fast) return;
      taken++;
      expect(fast).toEqual(readingOf(searchText, text));
    }),
    { seed: 1, numRuns: 10_000 },
  );
  expect(taken).toBeGreaterThan(500);
});

test('a JSON line has the time of its best key, wherever that stands', () => {
  const pairs = [
    '"time":"2026-03-14T09:00:01Z"',
    '"timestamp":"2026-03-14 09:00:02"',
    '"eventStamp_at":"2026-03-14T09:00:03Z"',
    '"date":"2026-03-15"',
    '"req":{"ts":1773480415}',
  ];
  fc.assert(
    fc.property(fc.shuffledSubarray(pairs, { minLength: 1 }), (some) => {
      const keyOf = (all) => readingOf((...line) => findOwnTimestamp(...line, true), `{${all}}`)[3].key;
      expect(keyOf(some)).toBe(keyOf(some.includes(pairs[0]) ? [pairs[0]] : some.toReversed()));
    }),
    { seed: 1, numRuns: 200 },
  );
});

test.each([
  ['Sat 14', [0, 4]],
  ['"Saturday,  14', [1, 12]],
  ['sam. 14', [0, 5]],
  ['terça-feira, 14', [0, 14]],
  ['pool-4 14', [0]],
  ['Saturday', [0]],
])('a timestamp may follow the weekday in %s', (text, starts) => {
  expect(valueStarts(Buffer.from(text), 0, Buffer.byteLength(text))).toEqual(starts);
});

test.each([
  [' Europe/Berlin] a', 'Europe/Berlin'],
  ['[America/Argentina/Salta]', 'America/Argentina/Salta'],
  [' Europe', undefined],
  [' GET /a', undefined],
])('the zone that %s names after a timestamp is %s', (text, name) => {
  expect(zoneAfter({ bytes: Buffer.from(text), at: 0, limit: text.length })?.name).toBe(name);
});
