/** An index's settings, and the moves that they call for. With no settings there are none. */

import { homedir } from 'node:os';
import { didYouMean } from '../../base/nearest.js';
import { type Bucket, type BucketState, isFrozen, isRewritable } from '../../bucket/bucket.js';
import type { Config } from '../../config/config.js';
import { parseAge, parseSize } from '../../config/quantities.js';
import type { IndexTable } from '../../config/schema.js';
import {
  alike,
  type Entry,
  type EntryTest,
  entryDiskBytes,
  firstEndOf,
  isBucket,
  isManifest,
  sampleOf,
  sumOf,
} from '../catalog/entry.js';
import type { Destination } from '../tiers/locations.js';

export interface Move {
  readonly bucket: Bucket;
  /** Absent if the bucket is to be deleted. */
  readonly to?: Destination;
  /** The setting that calls for the move, if any does. */
  readonly reason?: string;
}

export function settingsOf({ indexes }: Config, index: string): IndexTable {
  return { ...indexes?.get('*'), ...indexes?.get(index) };
}

const expandTilde = (path: string): string => path.replace(/^~(?=[\\/]|$)/, homedir);

export function frozenDestination({ frozen_path = 'frozen' }: IndexTable): Destination {
  return { state: 'frozen', under: expandTilde(frozen_path) };
}

export function coldDestination({ cold_path = 'cold' }: IndexTable): Destination {
  return { state: 'cold', under: expandTilde(cold_path) };
}

/** The first setting of each row has no effect without one of the others. */
const PREREQUISITES: readonly (readonly [keyof IndexTable, ...(keyof IndexTable)[]])[] = [
  ['remote_after', 'remote'],
  ['cold_path', 'cold_after', 'max_warm_size'],
  ['delete_instead_of_freezing', 'frozen_after', 'max_size'],
];

/** A sentence for each setting that has no effect on a store with these indexes, and so may be a mistake. */
export function idleSettings(config: Config, indexes: readonly string[]): string[] {
  const strangers = [...(config.indexes?.keys() ?? [])].filter((name) => name !== '*' && !indexes.includes(name));
  const unmet = indexes.flatMap((index) => {
    const settings = settingsOf(config, index);
    return PREREQUISITES.flatMap(([setting, ...others]) => {
      if (!settings[setting] || others.some((other) => settings[other])) return [];
      return `In logidx.toml, ${setting} does nothing for index ${index} without ${others.join(' or ')}.`;
    });
  });
  const unknown = strangers.map((name) =>
    `logidx.toml has settings for index ${name}, which the store does not have. ${didYouMean(name, indexes)}`.trim(),
  );
  return [...unknown, ...unmet];
}

const isMovable = (bucket: Bucket): boolean => isRewritable(bucket) && !isFrozen(bucket) && !bucket.isThawed;
const LOCAL = ['warm', 'cold'];

function movableIn<E extends Entry>(entries: readonly E[], states: readonly string[]): E[] {
  return entries.filter(alike((bucket) => isMovable(bucket) && states.includes(bucket.state)));
}

/** Picks the entries of a head that may have a bucket to move. */
export function mayBeDue(head: readonly Entry[], settings: IndexTable, now: number): EntryTest {
  const ageLimit = (age: string | undefined): number => (age ? now - (parseAge(age) as number) : -Infinity);
  const sizeLimit = (size: string | undefined, states: readonly string[]): number => {
    const oldestFirst = movableIn(head, states).sort((a, b) => a.latest - b.latest);
    return beyond(size, oldestFirst, 0).at(-1)?.latest ?? -Infinity;
  };
  const remote = ageLimit(settings.frozen_after);
  const offloaded = settings.remote_after ? ageLimit(settings.remote_after) : Infinity;
  const cold = Math.max(remote, settings.remote ? offloaded : -Infinity, sizeLimit(settings.max_size, LOCAL));
  const warm = Math.max(cold, ageLimit(settings.cold_after), sizeLimit(settings.max_warm_size, ['warm']));
  const limits: Partial<Record<BucketState, number>> = { warm, cold, remote };
  return (entry) => isMovable(sampleOf(entry)) && firstEndOf(entry) <= (limits[sampleOf(entry).state] ?? -Infinity);
}

/**
 * `entries` account for the whole index, and their manifests have no bucket that may be due. `waiting` are small buckets
 * that should be merged before they go remote. `now` is in microseconds.
 */
export function planMoves(
  entries: readonly Entry[],
  settings: IndexTable,
  waiting: readonly Bucket[],
  now: number,
): Move[] {
  const moves: Move[] = [];
  let left = entries
    .filter(isBucket)
    .filter(isMovable)
    .sort((a, b) => a.latest - b.latest);
  const take = (setting: keyof IndexTable, chosen: readonly Bucket[], to: Destination | undefined): void => {
    const taken = new Set(chosen);
    left = left.filter((bucket) => !taken.has(bucket));
    for (const bucket of chosen) moves.push({ bucket, to, reason: `${setting} = "${settings[setting]}"` });
  };
  const olderThan = (age: string | undefined, among: readonly Bucket[]): Bucket[] =>
    age === undefined ? [] : among.filter(({ latest }) => latest < now - (parseAge(age) as number));
  const inState = (...states: string[]): Bucket[] => left.filter(({ state }) => states.includes(state));
  const overSize = (size: string | undefined, ...states: string[]): Bucket[] =>
    beyond(size, inState(...states), sumOf(movableIn(entries.filter(isManifest), states), entryDiskBytes));

  const freezer = settings.delete_instead_of_freezing ? undefined : frozenDestination(settings);
  take('frozen_after', olderThan(settings.frozen_after, left), freezer);
  if (settings.remote) {
    const local = inState(...LOCAL);
    const ready = settings.remote_after
      ? olderThan(settings.remote_after, local)
      : local.filter((bucket) => !waiting.includes(bucket));
    take(settings.remote_after ? 'remote_after' : 'remote', ready, { state: 'remote', under: settings.remote });
  }
  take('max_size', overSize(settings.max_size, ...LOCAL), freezer);
  const cold = coldDestination(settings);
  take('cold_after', olderThan(settings.cold_after, inState('warm')), cold);
  take('max_warm_size', overSize(settings.max_warm_size, 'warm'), cold);
  return moves;
}

/** The oldest entries, as many as must go for the rest to fit in the size, beside newer ones of `otherBytes`. */
function beyond<E extends Entry>(size: string | undefined, oldestFirst: readonly E[], otherBytes: number): E[] {
  if (size === undefined) return [];
  let spare = (parseSize(size) as number) - otherBytes;
  const lastOver = oldestFirst.findLastIndex((entry) => {
    spare -= entryDiskBytes(entry);
    return spare < 0;
  });
  return oldestFirst.slice(0, lastOver + 1);
}
