/** The bucket that is selected on the map. */

import type { BucketFigures, FunnelPicture } from '../../search/browse/requests.js';
import { Cursor } from './cursor.js';
import { type ErrorInfo, errorText, type UiContext } from './host.js';

export class Buckets {
  readonly cursor = new Cursor(() => this.funnel()?.ids.length ?? 0);
  private known: { readonly id: string; readonly figures: BucketFigures | null } | undefined;
  private isAsking = false;

  constructor(
    private readonly funnel: () => FunnelPicture | undefined,
    private readonly context: UiContext,
  ) {}

  /** Undefined for a group of buckets, which has no figures. */
  private get id(): string | undefined {
    return this.funnel()?.ids[this.cursor.index] || undefined;
  }

  /** The selected bucket's figures: undefined until loaded, and null if the bucket has gone since the search. */
  get figures(): BucketFigures | null | undefined {
    return this.known?.id === this.id ? this.known?.figures : undefined;
  }

  /** Loads the figures of one bucket at a time, so that a key that is held down queues no requests. */
  async load(): Promise<void> {
    if (this.isAsking) return;
    this.isAsking = true;
    for (let { id } = this; id !== undefined && id !== this.known?.id; { id } = this) {
      const figures = await this.context.searcher.ask('bucket', { id }).catch((error: ErrorInfo) => {
        this.context.warn(errorText(error));
        return null;
      });
      this.known = { id, figures };
      this.context.changed();
    }
    this.isAsking = false;
  }

  selectNewestSearched(): void {
    this.cursor.select(this.funnel()?.outcomes.lastIndexOf('searched') ?? 0);
  }

  /** Selects the nearest bucket whose outcome differs from the selected one's. */
  toNextOutcome(direction: 1 | -1): void {
    const outcomes = this.funnel()?.outcomes ?? [];
    let next = this.cursor.index;
    while (next in outcomes && outcomes[next] === outcomes[this.cursor.index]) next += direction;
    if (next in outcomes) this.cursor.index = next;
  }
}
