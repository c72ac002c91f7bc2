/** The bounds of a set of events. A search uses them to skip the set, or to order it among other sets. */

import type { EventId, Events } from './events.js';

export const BOUND_NAMES = ['earliest', 'latest', 'minWriter', 'maxWriter', 'minSequence', 'maxSequence'] as const;

/** Each range includes both of its ends. */
export type Bounds = Readonly<Record<(typeof BOUND_NAMES)[number], number>>;

export function boundsOf(events: Pick<Events, 'times' | 'writers' | 'sequences'>, from: number, to: number): Bounds {
  const [earliest, latest] = extremes(events.times, from, to);
  const [minWriter, maxWriter] = extremes(events.writers, from, to);
  const [minSequence, maxSequence] = extremes(events.sequences, from, to);
  return { earliest, latest, minWriter, maxWriter, minSequence, maxSequence };
}

function extremes(values: Float64Array, from: number, to: number): [number, number] {
  let least = values[from];
  let most = least;
  for (let i = from + 1; i < to; i++) {
    if (values[i] < least) least = values[i];
    if (values[i] > most) most = values[i];
  }
  return [least, most];
}

/** Whether any event within the bounds can be in the time range, which does not include its `latest`. */
export function overlaps({ earliest, latest }: Bounds, range: Pick<Bounds, 'earliest' | 'latest'>): boolean {
  return latest >= range.earliest && earliest < range.latest;
}

export function mayHold(bounds: Bounds, [writer, sequence]: EventId): boolean {
  const { minWriter, maxWriter, minSequence, maxSequence } = bounds;
  return writer >= minWriter && writer <= maxWriter && sequence >= minSequence && sequence <= maxSequence;
}

/** Returns false only if no event can be in both sets. */
export function mayShareEvents(a: Bounds, b: Bounds): boolean {
  return (
    Math.max(a.earliest, b.earliest) <= Math.min(a.latest, b.latest) &&
    Math.max(a.minWriter, b.minWriter) <= Math.min(a.maxWriter, b.maxWriter) &&
    Math.max(a.minSequence, b.minSequence) <= Math.min(a.maxSequence, b.maxSequence)
  );
}

export function joinBounds(a: Bounds, b: Bounds): Bounds {
  return {
    earliest: Math.min(a.earliest, b.earliest),
    latest: Math.max(a.latest, b.latest),
    minWriter: Math.min(a.minWriter, b.minWriter),
    maxWriter: Math.max(a.maxWriter, b.maxWriter),
    minSequence: Math.min(a.minSequence, b.minSequence),
    maxSequence: Math.max(a.maxSequence, b.maxSequence),
  };
}
