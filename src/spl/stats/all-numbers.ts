/** The option `allnum`: a numeric function gives nothing if any of its values is not a number. */

import { numberOf } from '../rows/row.js';
import type { Reducer, Running, Single } from './reducer.js';

interface Guarded<State> {
  readonly inner: State;
  hasText: boolean;
}

const isText = (value: Single): boolean => numberOf(value) === undefined;

export function onlyIfAllNumbers<State>(reducer: Reducer<State>): Reducer<Guarded<State>> {
  const { running } = reducer;
  return {
    create: () => ({ inner: reducer.create(), hasText: false }),
    add(state, value, row, rank) {
      state.hasText ||= isText(value);
      reducer.add(state.inner, value, row, rank);
    },
    merge(state, other) {
      state.hasText ||= other.hasText;
      reducer.merge(state.inner, other.inner);
    },
    result: (state, seconds) => (state.hasText ? undefined : reducer.result(state.inner, seconds)),
    running: running && (() => guardRunning(running())),
  };
}

function guardRunning(running: Running): Running {
  let texts = 0;
  return {
    add(value) {
      if (isText(value)) texts++;
      running.add(value);
    },
    remove(value) {
      if (isText(value)) texts--;
      running.remove(value);
    },
    result: () => (texts > 0 ? undefined : running.result()),
  };
}
