/**
 * Counts a field's distinct values in bounded memory. Past the limit, it samples only the values whose hash ends in
 * enough zero bits. The sample depends only on the whole set of values, not on how threads divided it.
 */

import { requirePackage } from '../../../base/package.js';
import { addCount, type Frequencies } from '../../stats/functions/distinct.js';
import type { Reducer, ReducerContext } from '../../stats/reducer.js';

export const MAX_SAMPLE_VALUES = 20_000;
const HASH_BITS = 31;

export interface ValueSample {
  readonly counts: Frequencies;
  /** The zero bits that a hash must end in, so one distinct value in 2 ** zeros is counted. */
  zeros: number;
}

/** A reducer whose result is the number of distinct values, or an estimate once it is sampling. */
export function valueSampler(context: ReducerContext): Reducer<ValueSample> {
  const { crc32 } = requirePackage<typeof import('node:zlib')>('node:zlib');
  const isCounted = (text: string, zeros: number): boolean => zeros === 0 || crc32(text) % 2 ** zeros === 0;
  const thin = (sample: ValueSample, zeros: number): void => {
    sample.zeros = zeros;
    for (const [text, count] of sample.counts)
      if (!isCounted(text, zeros)) addCount(sample.counts, text, -count, context);
  };
  const put = (sample: ValueSample, text: string, count: number): void => {
    if (isCounted(text, sample.zeros)) addCount(sample.counts, text, count, context);
    while (sample.counts.size > MAX_SAMPLE_VALUES && sample.zeros < HASH_BITS) thin(sample, sample.zeros + 1);
  };
  return {
    create: () => ({ counts: new Map(), zeros: 0 }),
    add: (sample, value) => put(sample, String(value), 1),
    merge(sample, other) {
      if (other.zeros > sample.zeros) thin(sample, other.zeros);
      for (const [text, count] of other.counts) put(sample, text, count);
    },
    result: ({ counts, zeros }) => counts.size * 2 ** zeros,
  };
}
