/** Takes a search's pages from a server. The search, parsed here too, then learns what the server skipped and warned of. */

import type { Delivery } from '../search/delivery.js';
import { PassagePage, ResultPage } from '../search/results/result-page.js';
import type { SearchRun } from '../search/search.js';
import type { Ending, SearchOrder } from '../server/searching/searcher.js';
import type { Columns } from '../spl/command.js';
import type { Remote } from './server-searcher.js';

/** For a reader that wished for nothing but bytes. */
class TextPage extends ResultPage {
  constructor(
    private readonly bytes: Uint8Array,
    private readonly count: number,
  ) {
    super([]);
  }

  override get length(): number {
    return this.count;
  }

  override text(): Uint8Array {
    return this.bytes;
  }
}

export class RemoteDelivery implements Delivery {
  count = 0;
  columns: Columns;
  private ending: Ending | undefined;

  constructor(
    private readonly remote: Remote,
    private readonly search: SearchRun,
    private readonly order: SearchOrder,
  ) {
    search.execution = this;
  }

  async *pages(): AsyncGenerator<ResultPage> {
    const { signal, funnel } = this.search.session;
    try {
      for await (const frame of this.remote.search({ ...this.order, wantsFunnel: true }, signal)) {
        if (frame.kind === 'text') {
          this.count += frame.count;
          yield new TextPage(Buffer.from(frame.text, 'base64'), frame.count);
        } else if (frame.kind === 'rows') {
          this.columns = frame.columns;
          this.count += frame.rows.length;
          yield new (frame.isPassage ? PassagePage : ResultPage)(frame.rows.map((row) => new Map(row)));
        } else if (frame.kind === 'end') {
          this.adopt(frame);
        }
      }
    } catch (error) {
      // That is how a follower ends.
      if (!signal?.aborted) throw error;
    } finally {
      funnel.end();
    }
  }

  async reasons(): Promise<readonly string[]> {
    return this.ending?.reasons ?? [];
  }

  private adopt(ending: Ending): void {
    const { search } = this;
    const { funnel } = ending;
    this.ending = ending;
    this.count = ending.count;
    this.columns = ending.columns;
    search.hasMore = ending.hasMore;
    for (const warning of ending.warnings) search.session.warn(warning);
    if (funnel) search.session.funnel.adopt({ ...funnel, losses: new Set(funnel.losses), hits: new Set(funnel.hits) });
  }
}
