/** The least and the greatest value. */

import { compareText } from '../../../base/text.js';
import { keptValue, numberOf } from '../../rows/row.js';
import { difference } from '../decimal.js';
import { both, type Reducer, type ReducerContext, type Single, type StatsFunction, textBytes } from '../reducer.js';

interface Extreme {
  /** The value in its original spelling, which a double could not always reproduce. */
  value: Single | undefined;
  number: number | undefined;
}

/** `sign` is 1 for the greatest and -1 for the least. Either way, any number beats any text. */
function extreme({ memory }: ReducerContext, sign: number): Reducer<Extreme> {
  const beats = (value: Single, number: number | undefined, held: Extreme): boolean => {
    if (held.value === undefined) return true;
    if (number === held.number) return value !== held.value && compareText(`${value}`, `${held.value}`) * sign > 0;
    return number !== undefined && (held.number === undefined || (number - held.number) * sign > 0);
  };
  const add = (state: Extreme, value: Single): void => {
    const number = numberOf(value);
    if (!beats(value, number, state)) return;
    memory.add(textBytes(value) - textBytes(state.value));
    state.value = keptValue(value) as Single;
    state.number = number;
  };
  return {
    create: () => ({ value: undefined, number: undefined }),
    add,
    takesRepeats: true,
    merge(state, other) {
      if (other.value !== undefined) add(state, other.value);
    },
    result: (state) => state.value,
  };
}

export const EXTREME_FUNCTIONS: readonly StatsFunction[] = [
  {
    name: 'min',
    syntax: 'min(FIELD)',
    summary: 'The least number or, if there is none, the first text in lexicographic order.',
    reducer: (context) => extreme(context, -1),
  },
  {
    name: 'max',
    syntax: 'max(FIELD)',
    summary: 'The greatest number or, if there is none, the last text in lexicographic order.',
    reducer: (context) => extreme(context, 1),
  },
  {
    name: 'range',
    syntax: 'range(FIELD)',
    summary: 'The greatest number minus the least.',
    isNumeric: true,
    reducer: (context) =>
      both(extreme(context, 1), extreme(context, -1), (most, least) =>
        most.number === undefined ? undefined : difference(most.number, least.number as number),
      ),
  },
];
