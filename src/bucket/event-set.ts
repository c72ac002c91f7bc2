/** A set of a bucket's event numbers, one bit each. It is a plain typed array, so that it can be sent to a worker. */

import { INTERSECT, SUBTRACT, UNITE } from './common/layout.js';
import { combineSets, countSet } from './common/reader-kernel.js';

export type EventSet = Int32Array;

export function noEvents(eventCount: number): EventSet {
  return new Int32Array((eventCount + 31) >>> 5);
}

export function allEvents(eventCount: number): EventSet {
  const set = noEvents(eventCount);
  addRange(set, 0, eventCount);
  return set;
}

export function has(set: EventSet, event: number): boolean {
  return (set[event >>> 5] & (1 << event)) !== 0;
}

/** The first event of the set from `from` on; or, if there is none before `to`, any number from `to` on. */
export function nextEvent(set: EventSet, from: number, to: number): number {
  let i = from >>> 5;
  let word = set[i] & (-1 << from);
  while (word === 0 && (i + 1) * 32 < to) word = set[++i];
  return word === 0 ? to : i * 32 + 31 - Math.clz32(word & -word);
}

/** The set's events in order. `count` is the number of events that it can hold. */
export function listEvents(set: EventSet, count: number): Uint32Array {
  const list = new Uint32Array(countEvents(set));
  for (let i = 0, event = 0; i < list.length; i++, event++) list[i] = event = nextEvent(set, event, count);
  return list;
}

export function addEvent(set: EventSet, event: number): void {
  set[event >>> 5] |= 1 << event;
}

/** Adds `from..to`, which must not be empty. */
function addRange(set: EventSet, from: number, to: number): void {
  const firstWord = from >>> 5;
  const lastWord = (to - 1) >>> 5;
  if (firstWord === lastWord) {
    set[firstWord] |= (-1 << from) & (-1 >>> -to);
    return;
  }
  set[firstWord] |= -1 << from;
  set.fill(-1, firstWord + 1, lastWord);
  set[lastWord] |= -1 >>> -to;
}

export function intersect(set: EventSet, other: EventSet): void {
  combineSets(INTERSECT, set, other);
}

export function unite(set: EventSet, other: EventSet): void {
  combineSets(UNITE, set, other);
}

export function subtract(set: EventSet, other: EventSet): void {
  combineSets(SUBTRACT, set, other);
}

export function intersection(a: EventSet, b: EventSet): EventSet {
  const both = a.slice();
  intersect(both, b);
  return both;
}

export function difference(a: EventSet, b: EventSet): EventSet {
  const left = a.slice();
  subtract(left, b);
  return left;
}

export function countEvents(set: EventSet): number {
  return countSet(set);
}

export function isEmpty(set: EventSet): boolean {
  for (let i = 0; i < set.length; i++) if (set[i] !== 0) return false;
  return true;
}
