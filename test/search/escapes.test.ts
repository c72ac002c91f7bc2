import fc from 'fast-check';
import { expect, test } from 'vitest';
import { marker } from '../../src/render/marks.js';
import { storeOf } from '../support/memory-store.js';
import { collect } from '../support/scratch.js';
import { shortOrSoak } from '../support/soak.js';
import { expectEveryFieldFound, nestedEvents } from './nested-events.js';

const inJson = (line, times) => (times === 0 ? line : inJson(JSON.stringify({ log: line }), times - 1));
const PERSON = String.raw`{"user":"jos\u00e9","msg":"a\nb"}`;

test.each([
  ['app: Traceback#012ZeroDivisionError', 'ZeroDivisionError', true],
  ['app: Traceback#012ZeroDivisionError', '"Traceback#012ZeroDivisionError"', true],
  ['app: #033[1;31mERROR#033[0m', 'error', true],
  ['app: from#01110.1.2.3', '10.1.2.3', true],
  ['ticket #001234', '234', false],
  [inJson(PERSON, 1), 'user=josé b', true],
  [inJson(PERSON, 7), 'user=josé b', true],
  [inJson(String.raw`msg="a\nb"`, 1), 'b', true],
  [inJson(String.raw`C:\new\tool`, 1), 'ool', false],
  [inJson(String.raw`"C:\new\tool" -x`, 1), 'ool', false],
])('an escaped word, case %#', async (line, query, isFound) => {
  const store = await storeOf([line]);
  for (const scan of [false, true]) expect(await collect(store.search(query, { scan }))).toHaveLength(Number(isFound));
});

test('the index finds every field and level, however the line is wrapped and escaped', async () => {
  const property = fc.asyncProperty(nestedEvents, async (events) =>
    expectEveryFieldFound(await storeOf(events, { perBucket: 2 })),
  );
  await fc.assert(property, {
    seed: Number(process.env.SEED ?? 1),
    numRuns: shortOrSoak(60, 1000),
    endOnFailure: true,
  });
});

test('a word is highlighted after an escape', () => {
  const mark = marker(
    { clause: { kind: 'text', pattern: 'error', matchCase: false } },
    { paint: (_styles, text) => `<${text}>` },
  );
  expect(mark(String.raw`a#012error #033[31mERROR \\nerror %20error terror`)).toBe(
    String.raw`a#012<error> #033[31m<ERROR> \\n<error> %20<error> terror`,
  );
});
