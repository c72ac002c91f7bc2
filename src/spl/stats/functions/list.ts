/** The `list` function: a field's values in row order. */

import { fromValues, keptValue } from '../../rows/row.js';
import { Queue } from '../queue.js';
import { ENTRY_BYTES, type Reducer, type ReducerContext, type Single, type StatsFunction } from '../reducer.js';

const RANK_LENGTH = 4;
/** The overhead of one value and its rank, including the spare capacity of a growing array. */
const VALUE_BYTES = ENTRY_BYTES + 24;

/** The values in the order that they were added, which may not be row order. */
interface Listed {
  readonly texts: string[];
  /** The ranks of the texts, flattened: `RANK_LENGTH` numbers for each. */
  readonly ranks: number[];
}

function listing({ memory }: ReducerContext): Reducer<Listed> {
  const kept = (value: Single): string => {
    const text = String(keptValue(value));
    memory.add(VALUE_BYTES + text.length);
    return text;
  };
  return {
    create() {
      // V8 allocates 17 slots for each array at its first push.
      memory.add(4 * ENTRY_BYTES);
      return { texts: [], ranks: [] };
    },
    add({ texts, ranks }, value, _row, rank) {
      texts.push(kept(value));
      ranks.push(...rank);
    },
    merge({ texts, ranks }, other) {
      for (const text of other.texts) texts.push(kept(text));
      for (const number of other.ranks) ranks.push(number);
    },
    result: (state) => fromValues(inRowOrder(state)),
    running() {
      const texts = new Queue<string>();
      return {
        add: (value) => texts.push(kept(value)),
        remove: () => memory.add(-VALUE_BYTES - texts.shift().length),
        result: () => fromValues(texts.toArray()),
      };
    },
  };
}

/** The sort is stable, so the values of one row keep their order. */
function inRowOrder({ texts, ranks }: Listed): string[] {
  const compare = (a: number, b: number): number => {
    let order = 0;
    for (let i = 0; i < RANK_LENGTH && order === 0; i++)
      order = ranks[a * RANK_LENGTH + i] - ranks[b * RANK_LENGTH + i];
    return order;
  };
  return [...texts.keys()].sort(compare).map((i) => texts[i]);
}

export const list: StatsFunction = {
  name: 'list',
  syntax: 'list(FIELD)',
  summary: 'The values in row order, with repeats.',
  reducer: listing,
};
