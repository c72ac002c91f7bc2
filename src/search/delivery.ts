/** The pages of a search as a reader has asked for them: up to a limit or followed, alone or among their neighbours. */

import { ALL_FIELDS, type RequiredFields } from '../spl/rows/required-fields.js';
import type { ResultPage } from './results/result-page.js';
import type { SearchRun } from './search.js';

export const MAX_NEIGHBOURS = 10_000;

/** Plain JSON data. */
export interface Wishes {
  /** For a follower, how many past matches come first. 0 is all. */
  readonly limit?: number;
  /** Whether to find out if the limit left any out. */
  readonly looksFurther?: boolean;
  readonly follow?: boolean;
  /** How many neighbours on each side. */
  readonly context?: number;
  /** The fields that the reader will use, if not all. With `text`, it takes only the bytes of the events. */
  readonly fields?: readonly string[] | 'text';
  readonly whyEmpty?: boolean;
}

export interface Delivery {
  /** Of results so far, without their neighbours. */
  readonly count: number;
  pages(): AsyncIterable<ResultPage>;
  /** If they were wished for and nothing was found. Ask once the pages have ended. */
  reasons(): Promise<readonly string[]>;
}

export function needsFor({ fields }: Wishes): RequiredFields {
  return fields ? new Set(fields === 'text' ? ['_raw'] : fields) : ALL_FIELDS;
}

export class LocalDelivery implements Delivery {
  count = 0;

  constructor(
    private readonly search: SearchRun,
    private readonly wishes: Wishes,
  ) {}

  async *pages(): AsyncGenerator<ResultPage> {
    const { context } = this.wishes;
    if (!context) return yield* this.matches();
    const { withContext } = await import('./results/context.js');
    yield* withContext(this.search.session, this.matches(), context, needsFor(this.wishes));
  }

  async reasons(): Promise<readonly string[]> {
    const { search, wishes, count } = this;
    if (!wishes.whyEmpty || wishes.follow || count > 0 || search.incompleteness()) return [];
    return (await import('./diagnostics/why-empty.js')).whyEmpty(search);
  }

  private async *matches(): AsyncGenerator<ResultPage> {
    const { search, wishes } = this;
    const pages = wishes.follow
      ? (await import('./follow.js')).follow(search, wishes.limit)
      : search.pages(wishes.limit || Number.POSITIVE_INFINITY, wishes.looksFurther, needsFor(wishes));
    for await (const page of pages) {
      this.count += page.length;
      yield page;
    }
  }
}
