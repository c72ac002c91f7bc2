/**
 * Stops a search before it fills its thread's heap, which would make V8 abort the whole process.
 *
 * `memory.ts` budgets what commands keep, using estimates. This file measures the real heap, so it also covers rows in
 * transit, text that takes two bytes a character, and a heap that is smaller than the budget.
 */

import type * as V8 from 'node:v8';
import type * as Vm from 'node:vm';
import { LogidxError } from '../../base/errors.js';
import { requirePackage } from '../../base/package.js';
import { formatBytes } from '../../base/text.js';

const BYTES_BETWEEN_CHECKS = 2 * 1024 * 1024;
/** Fractions of the heap: collect garbage at the first, and fail if still above the second. The gap keeps GCs rare. */
const COLLECTS_AT = 0.88;
const FAILS_AT = 0.8;

// Loaded on first use, because a small search never checks.
const v8 = (): typeof V8 => requirePackage('node:v8');

let tracked = 0;
let nextCheck = BYTES_BETWEEN_CHECKS;
let limit: number | undefined;
let collect: (() => void) | undefined;

/** Reports roughly how many bytes were just allocated. Throws if a periodic check finds the heap nearly full. */
export function trackAllocation(bytes: number): void {
  tracked += bytes;
  if (tracked < nextCheck) return;
  nextCheck = tracked + BYTES_BETWEEN_CHECKS;
  checkHeap();
}

/** Call this before one large allocation. Throws if it would not fit in the heap. */
export function expectAllocation(bytes: number): void {
  if (bytes > BYTES_BETWEEN_CHECKS) checkHeap(bytes);
}

/** The total of all allocations that this thread has reported. */
export function trackedBytes(): number {
  return tracked;
}

/** Throws unless the heap can hold `wanted` more bytes. */
function checkHeap(wanted = 0): void {
  if (usedBytes() + wanted < heapLimit() * COLLECTS_AT) return;
  collectGarbage();
  if (usedBytes() + wanted < heapLimit() * FAILS_AT) return;
  throw new LogidxError('LIMIT_EXCEEDED', {
    message: `The search needs more memory than there is room for in a heap of ${formatBytes(heapLimit())}.`,
    remedy: 'Narrow the search, keep only the fields that you need with "| fields", or compute smaller values.',
  });
}

/** The old generation's limit. V8 reports only old plus young, and the young size varies between versions. */
export function heapLimit(): number {
  if (limit !== undefined) return limit;
  const whole = v8().getHeapStatistics().heap_size_limit;
  const flags = [process.env.NODE_OPTIONS, ...process.execArgv].join(' ');
  const megabytes = [...flags.matchAll(/--max[-_]old[-_]space[-_]size=(\d+)/g)].at(-1)?.[1];
  limit = Math.min(whole, Number(megabytes) * 2 ** 20 || whole * 0.95);
  return limit;
}

function usedBytes(): number {
  const spaces = v8().getHeapSpaceStatistics();
  return spaces.reduce((sum, space) => sum + (space.space_name === 'new_space' ? 0 : space.space_used_size), 0);
}

function collectGarbage(): void {
  if (!collect) {
    v8().setFlagsFromString('--expose-gc');
    collect = requirePackage<typeof Vm>('node:vm').runInNewContext('gc') as () => void;
  }
  collect();
}
