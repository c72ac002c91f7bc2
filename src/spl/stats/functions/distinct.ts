/** Functions of the distinct values. Values are compared as text, so 1 and 1.0 are different. */

import { compareText, detached } from '../../../base/text.js';
import { fromValues, type Value } from '../../rows/row.js';
import { ENTRY_BYTES, type Reducer, type ReducerContext, type Running, type StatsFunction } from '../reducer.js';
import { SortedList } from '../sorted-list.js';

/** How many times each value has occurred. */
export type Frequencies = Map<string, number>;
export type Frequency = readonly [text: string, count: number];

/** Adds `change`, which may be negative, to a value's count. Returns the previous count. */
export function addCount(counts: Frequencies, text: string, change: number, { memory }: ReducerContext): number {
  const before = counts.get(text) ?? 0;
  if (before === 0) {
    memory.add(ENTRY_BYTES + text.length);
    counts.set(detached(text), change);
  } else if (before + change === 0) {
    memory.add(-ENTRY_BYTES - text.length);
    counts.delete(text);
  } else counts.set(text, before + change);
  return before;
}

export function commonestFirst(a: Frequency, b: Frequency): number {
  return b[1] - a[1] || compareText(a[0], b[0]);
}

/** Observes the counts as they change, so that streamstats gets each row's result without a full pass. */
interface Observer {
  changed?(text: string, before: number, after: number): void;
  result(counts: Frequencies): Value | undefined;
}

function counting(result: Observer['result'], observe = (): Observer => ({ result })): StatsFunction['reducer'] {
  return (context): Reducer<Frequencies> => ({
    create() {
      context.memory.add(2 * ENTRY_BYTES);
      return new Map();
    },
    add: (counts, value, _row, _rank, times = 1) => void addCount(counts, String(value), times, context),
    takesRepeats: true,
    merge(counts, other) {
      for (const [text, count] of other) addCount(counts, text, count, context);
    },
    result,
    running(): Running {
      const counts: Frequencies = new Map();
      const observer = observe();
      const change = (text: string, by: number): void => {
        const before = addCount(counts, text, by, context);
        observer.changed?.(text, before, before + by);
      };
      return {
        add: (value) => change(String(value), 1),
        remove: (value) => change(String(value), -1),
        result: () => observer.result(counts),
      };
    },
  });
}

function observeValues(): Observer {
  const sorted = new SortedList(compareText);
  let values: string[] | undefined;
  return {
    changed(text, before, after) {
      if (before === 0) sorted.add(detached(text));
      if (after === 0) sorted.remove(text);
      if (before === 0 || after === 0) values = undefined;
    },
    result() {
      values ??= sorted.toArray();
      return fromValues(values);
    },
  };
}

function mode(counts: Frequencies): string | undefined {
  let best: Frequency | undefined;
  for (const entry of counts) if (!best || commonestFirst(entry, best) < 0) best = entry;
  return best?.[0];
}

function observeMode(): Observer {
  const sorted = new SortedList(commonestFirst);
  return {
    changed(text, before, after) {
      if (before > 0) sorted.remove([text, before]);
      if (after > 0) sorted.add([detached(text), after]);
    },
    result: () => (sorted.size === 0 ? undefined : sorted.at(0)[0]),
  };
}

export const DISTINCT_FUNCTIONS: readonly StatsFunction[] = [
  {
    name: 'dc',
    aliases: ['distinct_count', 'estdc'],
    syntax: 'dc(FIELD)',
    summary: 'The exact number of distinct values.',
    reducer: counting((counts) => counts.size),
  },
  {
    name: 'estdc_error',
    syntax: 'estdc_error(FIELD)',
    summary: 'The error of estdc, which is 0 because estdc is exact.',
    reducer: () => ({ create: () => undefined, add() {}, merge() {}, result: () => 0 }),
  },
  {
    name: 'values',
    syntax: 'values(FIELD)',
    summary: 'The distinct values, in lexicographic order.',
    reducer: counting((counts) => fromValues([...counts.keys()].sort(compareText)), observeValues),
  },
  {
    name: 'mode',
    syntax: 'mode(FIELD)',
    summary: 'The most frequent value; of several, the first in lexicographic order.',
    reducer: counting(mode, observeMode),
  },
];
