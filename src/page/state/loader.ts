/** The rows of one request, as far as they have been read, and all that the server said of them. */

import type { ErrorBody } from '../../base/errors.js';
import type { FoundRow, FunnelPicture, Page, Paging } from '../../search/browse/requests.js';
import { MAX_PAGE_ROWS } from '../../wire/search.js';
import { failureOf } from './api.js';

export type PageSource = (
  paging: Pick<Paging, 'after' | 'limit'>,
  options: { readonly signal: AbortSignal; onPart(part: Page): void },
) => Promise<Page>;

export interface Pages {
  readonly size: number;
  /**
   * Only a timeline can go on from its last row. Other rows have only numbers, which shift as events arrive, so they
   * are all read again.
   */
  readonly isTimeline: boolean;
}

export class Loader {
  /** Grows in place, and is another array once the rows have been read again. */
  rows: FoundRow[] = [];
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
    private readonly pages: Pages,
    private readonly changed: () => void,
  ) {}

  /** Whether there are more rows than one request can give. */
  get isFull(): boolean {
    return !this.isEnd && !this.pages.isTimeline && this.rows.length >= MAX_PAGE_ROWS;
  }

  /** Reads a page more than has come, after a stop or a failure too. */
  async load(): Promise<void> {
    if (this.state === 'loading' || this.isEnd || this.isFull) return;
    const { size, isTimeline } = this.pages;
    const paging = isTimeline
      ? { after: this.rows.at(-1)?.place, limit: size }
      : { limit: Math.min(this.rows.length + size, MAX_PAGE_ROWS) };
    // The old rows stay until all their replacements have come.
    const rows = isTimeline || this.rows.length === 0 ? this.rows : [];
    this.controller = new AbortController();
    const { signal } = this.controller;
    const onPart = (part: Page): void => {
      if (signal.aborted) return;
      this.take(part, rows);
      this.changed();
    };
    this.state = 'loading';
    this.failure = undefined;
    this.changed();
    try {
      const page = await this.source(paging, { signal, onPart });
      if (signal.aborted) return;
      this.take(page, rows);
      this.rows = rows;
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

  private take(page: Page, rows: FoundRow[]): void {
    for (const row of page.rows) rows.push(row);
    for (const warning of page.warnings) this.warnings.add(warning);
    this.isEnd = page.isEnd;
    this.columns = page.columns ?? this.columns;
    this.funnel = page.funnel ?? this.funnel;
    this.incompleteness ??= page.incompleteness;
  }
}
