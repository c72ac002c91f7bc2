import fc from 'fast-check';
import stringWidth from 'string-width';
import { expect, test } from 'vitest';
import { Histogram } from '../../src/explore/histogram.js';
import { prettyJson } from '../../src/explore/pretty-json.js';
import { withRange, withValue } from '../../src/explore/query-edit.js';
import { timeText, typedTime } from '../../src/explore/time-range.js';
import { zoneNamed } from '../../src/time/zone.js';
import { Pen, wrap } from '../../src/ui/draw/pen.js';
import { slotAt } from '../../src/ui/state/completion.js';
import { Editor } from '../../src/ui/state/editor.js';

const UTC = zoneNamed('UTC');
const micros = (iso) => Date.parse(iso) * 1000;

test.each([
  ['*', 1, false, 'bob', true, 'user=CASE(bob)'],
  [
    '"a|b" [search c | head 1] | top d',
    1,
    false,
    'a "b"',
    false,
    '"a|b" [search c | head 1] NOT user=CASE("a \\"b\\"") | top d',
  ],
  ['a | rex "(?<user>x|y)" | top d', 2, true, 'x', true, 'a | rex "(?<user>x|y)" | search user=CASE(x) | top d'],
  ['a', 1, false, 'b*', false, `a | where isnull('user') OR NOT 'user'="b*"`],
])('a filter goes where its field is known: %s', (query, eventParts, changesFields, value, keeps, expected) => {
  expect(withValue(query, { eventParts, changesFields }, { field: 'user', value }, keeps)).toBe(expected);
});

test.each([
  ['earliest=-1h a latest="03/14/2026 09:00" | top b', '-5m', 'a earliest=-5m | top b'],
  ['"earliest=1" [search earliest=-1d]', undefined, '"earliest=1" [search earliest=-1d]'],
  ['earliest=-1h', undefined, '*'],
  ['| makeresults', '-5m', undefined],
])("a range replaces only the clause's own: %s", (query, earliest, expected) => {
  expect(withRange(query, earliest)).toBe(expected);
});

test('times are read from the selected event, and written so that they read back', () => {
  const near = micros('2026-03-11T14:00:00Z');
  expect(['9:05', '03-02 10:00', '-10m', 'soon'].map((text) => typedTime(text, near, UTC))).toEqual([
    ...['2026-03-11T09:05Z', '2026-03-02T10:00Z', '2026-03-11T13:50Z'].map(micros),
    undefined,
  ]);
  const repeated = ['00:30', '01:30'].map((clock) => micros(`2026-10-25T${clock}Z`));
  const berlin = zoneNamed('Europe/Berlin');
  expect(repeated.map((time) => typedTime(timeText(time, berlin), 0, berlin))).toEqual(repeated);
});

test.each([
  ['old', ['n'], 'n'],
  ['old', ['|', 't'], 'old |t'],
  ['one two', ['ctrl-w', 'ctrl-a', 'x'], 'xone '],
  ['a😀e\u0301', ['backspace', 'left', 'delete'], 'a'],
  ['', ['a\n  | b\x1b'], 'a | b'],
  ['stats cnt(', ['home', 'right', 'ctrl-u', 'x'], 'x'],
])('editing %j with %j', (start, keys, expected) => {
  const editor = new Editor(start, true);
  for (const name of keys) editor.press({ name, text: /^[a-z-]{2,}$/.test(name) ? undefined : name });
  expect(editor.text).toBe(expected);
});

test.each([
  ['a | sta', { start: 4, prefix: 'sta' }],
  ['a user=b', { start: 7, prefix: 'b', command: 'search', field: 'user' }],
  ['a | stats avg(du', { start: 14, prefix: 'du', command: 'stats' }],
  ['"a | sta', undefined],
])('what is being typed at the end of %s', (text, expected) => {
  expect(slotAt(text, text.length)).toEqual(expected);
});

test('a histogram keeps every event, at any width', () => {
  const counts = fc.array(fc.nat(50), { minLength: 1, maxLength: 400 });
  const property = fc.property(
    counts,
    fc.constantFrom(1, 300, 86_400),
    fc.integer({ min: 40, max: 250 }),
    (all, span, width) => {
      const rows = all.map((count, i) => ({
        fields: Object.entries({ _time: 1_772_409_600 + i * span, error: count, NULL: 1 }),
      }));
      const bars = new Histogram(rows, {}, UTC).bars(width).counts;
      expect(bars.length).toBeLessThanOrEqual(width);
      expect(bars.reduce((sum, bar) => sum + bar.error, 0)).toBe(all.reduce((sum, count) => sum + count));
    },
  );
  fc.assert(property, { seed: 1 });
});

test('wrapping loses nothing and overflows nothing', () => {
  const pen = new Pen(80, UTC, true);
  const part = fc.constantFrom('word', ' ', '失敗', '👩‍💻', '❤️', 'e\u0301', 'x'.repeat(90), pen.paint('red', 'a 語 b'));
  const plain = (text) => text.replace(/\x1b\[\d+m/g, '');
  const property = fc.property(
    fc.array(part, { maxLength: 60, size: 'max' }),
    fc.integer({ min: 2, max: 40 }),
    (pieces, width) => {
      const lines = wrap(pieces.join(''), width);
      expect(plain(lines.join(''))).toBe(plain(pieces.join('')));
      for (const line of lines) expect(stringWidth(line)).toBeLessThanOrEqual(width);
    },
  );
  fc.assert(property, { seed: 1 });
});

test('pretty JSON keeps long numbers and the order of keys', () => {
  expect(prettyJson('got {"b":12345678901234567890,"1":[],"s":"{a, b}"}')).toBe(
    'got {\n  "b": 12345678901234567890,\n  "1": [],\n  "s": "{a, b}"\n}',
  );
  expect(prettyJson('[INFO] {"cut')).toBeUndefined();
});
