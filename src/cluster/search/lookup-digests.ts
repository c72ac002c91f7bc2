/** Tells whether a node has the same lookups as the head, which may have changed one a moment ago, or mid-search. */

import { hash } from 'node:crypto';
import { LogidxError } from '../../base/errors.js';
import { LOCATIONS } from '../../lookups/locations.js';
import { contextFor } from '../../search/scan/scan-service.js';
import type { ScanRequest } from '../../search/scan/task.js';
import type { StoreAccess } from '../../spl/context.js';
import { QueryParser } from '../../spl/parse/parse.js';

/** By name, the hash of each table that the scan reads. It is undefined for one that cannot be read. */
export type LookupDigests = ReadonlyMap<string, string | undefined>;

export function lookupDigestsOf(request: ScanRequest): LookupDigests {
  const context = contextFor(request);
  const names = new QueryParser(context).stepsText(request.stepsText).flatMap(({ lookups = [] }) => lookups);
  return new Map([...names, ...request.lookups].map((name) => [name, digestOf(context.store, name)]));
}

/** The store caches each table that it reads, so the tables checked here are the ones that the scan will use. */
export function mustHaveLookups(store: StoreAccess, digests: LookupDigests): void {
  for (const [name, digest] of digests)
    if (digestOf(store, name) !== digest) throw new Error(`This node has another version of the lookup "${name}".`);
}

function digestOf(store: StoreAccess, name: string): string | undefined {
  try {
    return hash('sha256', name === LOCATIONS ? store.locations.read().bytes : JSON.stringify(store.readLookup(name)));
  } catch (error) {
    if (error instanceof LogidxError) return undefined;
    throw error;
  }
}
