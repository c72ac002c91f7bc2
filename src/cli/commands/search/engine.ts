import type { Searcher } from '../../../search/api.js';

/** What a search runs on: a store, a server, or files. */
export interface Engine {
  readonly searcher: Searcher;
  /** The paths of the logs that results may come from, as far as they are known. */
  sources(): Promise<readonly string[]>;
}
