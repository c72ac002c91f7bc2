/** Where `logidx search` looks: in a store on this machine, or in a server's. */

import type { Store } from '../../../index.js';
import { type Delivery, LocalDelivery, type Wishes } from '../../../search/delivery.js';
import { DistantStore } from '../../../search/distant-store.js';
import type { SearchOptions } from '../../../search/options.js';
import { SearchRun } from '../../../search/search.js';

export interface SearchTarget {
  /** What the query is parsed against. */
  readonly store: Store;
  start(query: string, options: SearchOptions): { search: SearchRun; deliver(wishes: Wishes): Delivery };
}

export function localTarget(store: Store): SearchTarget {
  return {
    store,
    start(query, options) {
      const search = store.search(query, options, true);
      return { search, deliver: (wishes) => new LocalDelivery(search, wishes) };
    },
  };
}

export async function serverTarget(local: Store, url: string): Promise<SearchTarget> {
  const { Remote } = await import('../../../client/server-searcher.js');
  const { RemoteDelivery } = await import('../../../client/remote-delivery.js');
  const remote = new Remote(url);
  const folder = new DistantStore(remote.url, await remote.summary());
  const text = (time: Date | string | undefined): string | undefined =>
    time instanceof Date ? time.toISOString() : time;
  return {
    store: { ...local, folder },
    start(query, options) {
      const search = new SearchRun(folder, query, options);
      const { earliest, latest, tz = machineZone(), oldestFirst, scan, terms, timeoutMilliseconds } = options;
      const order = {
        query,
        earliest: text(earliest),
        latest: text(latest),
        tz,
        oldestFirst,
        scan,
        terms,
        timeoutMilliseconds,
      };
      return { search, deliver: (wishes) => new RemoteDelivery(remote, search, { ...order, ...wishes }) };
    },
  };
}

/** Days and clock times are the user's, wherever the server is. */
export function machineZone(): string | undefined {
  const { timeZone } = Intl.DateTimeFormat().resolvedOptions();
  return timeZone === 'Etc/Unknown' ? undefined : timeZone;
}
