/** Works out the spans of a table's bins of time, of which its rows give only the starts. */

/** Days and months differ in length by less than this. */
const SPAN_VARIATION = 1.15;

/** Maps the start of each bin to its end, which is unknown for a lone bin. Bins may be missing, or out of order. */
export function binEnds(times: readonly number[]): Map<number, number | undefined> {
  const starts = [...new Set(times)].sort((a, b) => a - b);
  const span = starts.slice(1).reduce((least, time, i) => Math.min(least, time - starts[i]), Number.POSITIVE_INFINITY);
  const endAt = (i: number): number | undefined => {
    if (starts.length === 1) return undefined;
    return starts[i + 1] - starts[i] <= span * SPAN_VARIATION ? starts[i + 1] : starts[i] + span;
  };
  return new Map(starts.map((time, i) => [time, endAt(i)]));
}
