/** Stands for a server's store, with just enough of it to parse a query and its times as the server will. */

import { disk } from '../base/file-system.js';
import type { Config } from '../config/config.js';
import type { TimeRange } from '../spl/environment.js';
import { StoreFolder } from '../store/store-folder.js';

/** Plain JSON data. */
export interface StoreSummary {
  /** Absent if it has no events. */
  readonly span?: TimeRange;
  readonly macros: readonly (readonly [name: string, text: string])[];
  readonly searches: readonly (readonly [name: string, text: string])[];
}

export class DistantStore extends StoreFolder {
  constructor(
    url: string,
    readonly summary: StoreSummary,
  ) {
    super(disk, url);
  }

  config(): Config {
    const { macros, searches } = this.summary;
    return { sources: [], extractions: [], macros: new Map(macros), searches: new Map(searches) };
  }
}
