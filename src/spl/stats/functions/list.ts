/** The values in row order. */

import type { Rank } from '../../command.js';
import { fromValues, keptValue, type Value } from '../../row.js';
import { Queue } from '../queue.js';
import {
  compareRanks,
  ENTRY_BYTES,
  type Reducer,
  type ReducerContext,
  type Single,
  type StatsFunction,
  textBytes,
} from '../reducer.js';
import { firstNotBelow } from '../sorted-list.js';

export const MAX_LIST_VALUES = 100;

interface Listed {
  readonly entries: { readonly text: string; readonly rank: Rank }[];
  isCut: boolean;
}

function listing({ memory, environment }: ReducerContext): Reducer<Listed> {
  const kept = (value: Single): string => {
    const text = String(keptValue(value));
    memory.add(2 * ENTRY_BYTES + text.length);
    return text;
  };
  const release = (text: string | undefined): void => memory.add(-2 * ENTRY_BYTES - textBytes(text));
  const shown = (texts: readonly string[], isCut: boolean): Value | undefined => {
    if (isCut) environment.warn(`list() kept only its first ${MAX_LIST_VALUES} values. values() has no such limit.`);
    return fromValues(texts);
  };
  const offer = (state: Listed, value: Single, rank: Rank): void => {
    const { entries } = state;
    if (entries.length === MAX_LIST_VALUES) {
      state.isCut = true;
      if (compareRanks(rank, entries[MAX_LIST_VALUES - 1].rank) >= 0) return;
      release(entries.pop()?.text);
    }
    const place = firstNotBelow(entries.length, (i) => compareRanks(entries[i].rank, rank) || -1);
    entries.splice(place, 0, { text: kept(value), rank: [...rank] });
  };
  return {
    create: () => ({ entries: [], isCut: false }),
    add: (state, value, _row, rank) => offer(state, value, rank),
    merge(state, other) {
      state.isCut ||= other.isCut;
      for (const { text, rank } of other.entries) offer(state, text, rank);
    },
    result: ({ entries, isCut }) =>
      shown(
        entries.map(({ text }) => text),
        isCut,
      ),
    running(willRemove) {
      const texts = new Queue<string>();
      return {
        add(value) {
          if (willRemove || texts.length <= MAX_LIST_VALUES) texts.push(kept(value));
        },
        remove: () => release(texts.shift()),
        result: () => shown(texts.head(MAX_LIST_VALUES), texts.length > MAX_LIST_VALUES),
      };
    },
  };
}

export const list: StatsFunction = {
  name: 'list',
  syntax: 'list(FIELD)',
  summary: `The first ${MAX_LIST_VALUES} values in row order, with repeats.`,
  reducer: listing,
};
