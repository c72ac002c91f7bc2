/** Groups ranges of a file so that those which are close together are fetched in one read. */

const MAX_GAP_BYTES = 16 * 1024;

export interface CloseRun<T> {
  readonly start: number;
  readonly end: number;
  readonly items: readonly T[];
}

export function closeRuns<T>(
  items: readonly T[],
  startOf: (item: T) => number,
  sizeOf: (item: T) => number,
): CloseRun<T>[] {
  const sorted = items.toSorted((a, b) => startOf(a) - startOf(b));
  const endOf = (item: T): number => startOf(item) + sizeOf(item);
  const runs: CloseRun<T>[] = [];
  for (let first = 0, after = 1; first < sorted.length; first = after++) {
    while (after < sorted.length && startOf(sorted[after]) - endOf(sorted[after - 1]) < MAX_GAP_BYTES) after++;
    runs.push({ start: startOf(sorted[first]), end: endOf(sorted[after - 1]), items: sorted.slice(first, after) });
  }
  return runs;
}
