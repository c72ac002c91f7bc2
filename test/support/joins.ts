/** Makes maintenance join the small buckets that tests have. */

import { onTestFinished } from 'vitest';
import { joinSizes } from '../../src/store/write/bucket-size.js';

const REAL_SIZES = { ...joinSizes };

/** Until the test ends, buckets of `fullBytes` or more are joined up to `maxBytes`, in an index of any size. */
export function joinSmallBuckets(fullBytes, maxBytes) {
  Object.assign(joinSizes, { fromIndexBytes: 0, fullBytes, maxBytes });
  onTestFinished(() => void Object.assign(joinSizes, REAL_SIZES));
}
