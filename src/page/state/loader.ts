/** The rows of one request, as far as they have been read, and all that the server said of them. */

import type { ErrorBody } from '../../base/errors.js';
import type { FoundRow, FunnelPicture, Page, RowPosition } from '../../search/browse/requests.js';
import { failureOf } from './api.js';

export type PageSource = (
  after: RowPosition | undefined,
  options: { readonly signal: AbortSignal; onPart(part: Page): void },
) => Promise<Page>;

export class Loader {
  readonly rows: FoundRow[] = [];
  readonly warnings = new Set<string>();
  state: 'idle' | 'loading' | 'loaded' | 'stopped' | 'failed' = 'idle';
  /** Whether the last row has been read. */
  isEnd = false;
  columns: readonly string[] | undefined;
  funnel: FunnelPicture | undefined;
  incompleteness: ErrorBody | undefined;
  failure: ErrorBody | undefined;
  private controller: AbortController | undefined;

  constructor(
    private readonly source: PageSource,
    private readonly changed: () => void,
  ) {}

  /** Reads the next page. After a stop or a failure, it goes on from the last row that came. */
  async load(): Promise<void> {
    if (this.state === 'loading' || this.isEnd) return;
    this.controller = new AbortController();
    const { signal } = this.controller;
    const onPart = (part: Page): void => {
      if (signal.aborted) return;
      this.take(part);
      this.changed();
    };
    this.state = 'loading';
    this.failure = undefined;
    this.changed();
    try {
      const page = await this.source(this.rows.at(-1)?.place, { signal, onPart });
      if (signal.aborted) return;
      this.take(page);
      this.state = 'loaded';
    } catch (error) {
      if (signal.aborted) return;
      this.failure = failureOf(error);
      this.state = 'failed';
    }
    this.changed();
  }

  stop(): void {
    if (this.state !== 'loading') return;
    this.controller?.abort();
    this.state = 'stopped';
  }

  private take(page: Page): void {
    for (const row of page.rows) this.rows.push(row);
    for (const warning of page.warnings) this.warnings.add(warning);
    this.isEnd = page.isEnd;
    this.columns = page.columns ?? this.columns;
    this.funnel = page.funnel ?? this.funnel;
    this.incompleteness ??= page.incompleteness;
  }
}
