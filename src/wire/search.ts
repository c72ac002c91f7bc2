/** How `search --server` and `ui --server` talk to a server: a JSON request, answered by a line of JSON for each part. */

import type { ErrorBody } from '../server/http-error.js';
import type { Frame } from '../server/searching/searcher.js';

export const SEARCH_PATH = '/logidx/v1/search';
export const ASK_PATH = '/logidx/v1/ask';

/** A search is answered by frames. A question is answered by any parts, then its answer. A fault ends either. */
export type Line =
  | Frame
  | { readonly kind: 'part' | 'answer'; readonly value: unknown }
  | { readonly kind: 'fault'; readonly fault: ErrorBody };
