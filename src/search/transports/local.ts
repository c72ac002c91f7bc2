/** A `Searcher` that runs in the caller's thread. The other transports carry requests to one of these. */

import type { Searcher, SearchRequest, SearchStream } from '../api.js';
import type { Browser } from '../browse/browser.js';
import type { AnswerOf, AskOptions, RequestOf, Requests } from '../browse/requests.js';
import { SearchRun } from '../search-run.js';
import type { SearchTarget } from '../store-view.js';

export class LocalSearcher implements Searcher {
  private browser: Browser | undefined;

  constructor(private readonly target: SearchTarget) {}

  /** Unlike the other transports, this throws at once if the query is malformed. */
  search(request: SearchRequest, signal?: AbortSignal): SearchStream {
    return new SearchRun(this.target, request, signal);
  }

  async ask<Name extends keyof Requests>(
    name: Name,
    request: RequestOf<Name>,
    options: AskOptions<AnswerOf<Name>> = {},
  ): Promise<AnswerOf<Name>> {
    // Loaded on first use, since a plain search asks nothing.
    this.browser ??= new (await import('../browse/browser.js')).Browser(this.target);
    return this.browser.answerers[name](request, options);
  }
}
