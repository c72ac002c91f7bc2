/** A `Searcher` of logs that have no store. It first reads them for their times if a query counts from those. */

import type { LogFiles } from '../../event/log-files.js';
import type { TimeRange } from '../../spl/context.js';
import type { StoreFolder } from '../../store/store-folder.js';
import type { Frame, Searcher, SearchRequest, SearchStream } from '../api.js';
import type { AnswerOf, AskOptions, RequestOf, Requests } from '../browse/requests.js';
import { LocalSearcher } from '../transports/local.js';

export class FileSearcher implements Searcher {
  private readonly local: LocalSearcher;
  private range: TimeRange | undefined;
  private state: 'unknown' | 'wanted' | 'known' = 'unknown';

  /** The store gives only its settings and lookups, and need not exist. */
  constructor(
    store: StoreFolder,
    private readonly files: LogFiles,
  ) {
    const timeRange = (): TimeRange | undefined => {
      if (this.state === 'unknown') this.state = 'wanted';
      return this.range;
    };
    this.local = new LocalSearcher({ store, logs: { files, timeRange } });
  }

  search(request: SearchRequest, signal?: AbortSignal): SearchStream {
    let stream: SearchStream | undefined;
    const start = (): Promise<SearchStream> => this.withRange(() => this.local.search(request, signal), signal);
    return {
      async *[Symbol.asyncIterator](): AsyncGenerator<Frame> {
        stream = await start();
        yield* stream;
      },
      summary: () => stream?.summary(),
    };
  }

  ask<Name extends keyof Requests>(
    name: Name,
    request: RequestOf<Name>,
    options?: AskOptions<AnswerOf<Name>>,
  ): Promise<AnswerOf<Name>> {
    return this.withRange(() => this.local.ask(name, request, options), options?.signal);
  }

  /** Does the work, and does it again if it turned out to need the range. */
  private async withRange<T>(work: () => T | Promise<T>, signal: AbortSignal | undefined): Promise<T> {
    const result = await work();
    if (this.state !== 'wanted') return result;
    this.files.expectRereading();
    let [earliest, latest] = [Number.POSITIVE_INFINITY, Number.NEGATIVE_INFINITY];
    for await (const { events } of this.files.read({ signal })) {
      for (const time of events.times.subarray(0, events.count)) {
        earliest = Math.min(earliest, time);
        latest = Math.max(latest, time);
      }
    }
    this.range = earliest <= latest ? { earliest, latest } : undefined;
    this.state = 'known';
    return work();
  }
}
