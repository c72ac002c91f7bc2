/** Tells whether a node has the same lookups as the head, which may have changed one a moment ago, or mid-search. */

import { hash } from 'node:crypto';
import { LogidxError } from '../../base/errors.js';
import { disk } from '../../base/file-system.js';
import type { ScanRequest } from '../../search/scan/scan-service.js';
import { Session } from '../../search/session.js';
import type { StoreAccess } from '../../spl/environment.js';
import { QueryParser } from '../../spl/parse/parse.js';
import { StoreFolder } from '../../store/store-folder.js';

/** By name, the hash of each table that the steps read. It is undefined for one that cannot be read. */
export type LookupPrints = ReadonlyMap<string, string | undefined>;

export function lookupPrintsOf({ storePath, settings, plan, stepsText }: ScanRequest): LookupPrints {
  const environment = new Session(new StoreFolder(disk, storePath), settings).environment(plan.range);
  const names = new QueryParser(environment).stepsText(stepsText).flatMap(({ lookups = [] }) => lookups);
  return new Map(names.map((name) => [name, printOf(environment.store, name)]));
}

/** A session keeps the tables that it has read, so these are the ones that it goes on to use. */
export function mustHaveLookups(store: StoreAccess, prints: LookupPrints): void {
  for (const [name, print] of prints)
    if (printOf(store, name) !== print) throw new Error(`This node has another version of the lookup "${name}".`);
}

function printOf(store: StoreAccess, name: string): string | undefined {
  try {
    return hash('sha256', JSON.stringify(store.readLookup(name)));
  } catch (error) {
    if (error instanceof LogidxError) return undefined;
    throw error;
  }
}
