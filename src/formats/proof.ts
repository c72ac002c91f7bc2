/**
 * A *proof* says which of a skeleton's holes decide a field, so that a search need not rebuild the events to read it.
 *
 * Invariant: for every event with the skeleton, a proof gives what `ParsedEvent` would, or declines. It may rely on what
 * docs/format.md says that each grammar guarantees, and on this rule for formats: where a text's values lie depends on how
 * its leading timestamp is written, and not on the moment that it shows. `test/search/columns.test.ts` checks all of that.
 */

import type { Hole } from '../event/skeleton.js';

export type Proof = CellProof | ProbeProof;

/** The field follows from one value. */
export interface CellProof {
  readonly hole: number;
  /** Null means that the event has no such field, and undefined declines. */
  read(value: string): string | null | undefined;
}

/** The field is what the real formats read in a *probe*: an event with these holes' values, and stand-ins in the others. */
export interface ProbeProof {
  readonly holes: readonly number[];
  /** The proof declines any event that has this text anywhere. */
  readonly unlessHas?: string;
  /** Returns false to decline the events that have these values. */
  holds?(probe: string, values: readonly string[]): boolean;
}

/** A value that every grammar takes in the hole, except as a host or a program. */
export const standIn = ({ sampleTime }: Hole): string => sampleTime ?? '100';

/** A stand-in by which a format's own reader shows where it finds a field. */
export const markOf = (_hole: Hole, position: number): string => `hole${position}`;

export function markedHole(value: unknown): number | undefined {
  return typeof value === 'string' && /^hole\d+$/.test(value) ? Number(value.slice(4)) : undefined;
}

/** The longest word of a field's name. Cleaning a key, or joining keys into a path, changes only what lies between words. */
export function keyWordOf(name: string): string {
  return name.split(/[^A-Za-z\d]+/).reduce((longest, part) => (part.length > longest.length ? part : longest));
}

/** For a field that only a key could give, in an event whose other holes cannot change how it is read. */
export function unlessNamed(name: string, holes: readonly number[] = [], holds?: ProbeProof['holds']): ProbeProof[] {
  const word = keyWordOf(name);
  return word === '' ? [] : [{ holes, unlessHas: word, holds }];
}
