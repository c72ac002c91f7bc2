/** The library's options and results for a search. These types are public, so they import nothing. */

export interface SearchOptions {
  /** A `Date`, or a time as in a query, such as `-1h` or `newest-1h`. The query's own modifiers replace these. */
  readonly earliest?: Date | string;
  readonly latest?: Date | string;
  /** The zone of times that name none, and of days. The machine's by default. */
  readonly tz?: string;
  /** The most results to give. */
  readonly limit?: number;
  readonly oldestFirst?: boolean;
  /** Keeps the events that have any of these terms, each as in a query, and names them in the field `matched`. */
  readonly terms?: readonly string[];
  /** @internal Reads frozen buckets in their archives, and remote ones without the cache. */
  readonly isDirect?: boolean;
  /** Ignores filters and lexicons. The results are the same. */
  readonly scan?: boolean;
  /** Makes the iteration throw the signal's reason. */
  readonly signal?: AbortSignal;
  /** Makes the iteration throw `LIMIT_EXCEEDED` after this long. The search then runs in a thread of its own. */
  readonly timeoutMilliseconds?: number;
  /** @internal */
  readonly tuning?: { readonly workers?: number; readonly maxWaitingBytes?: number };
}

/** Iterate it once. If some bucket cannot be read, it gives what the others hold, and then throws `INCOMPLETE`. */
export interface Search extends AsyncIterable<Result> {
  /** The counts so far. They are final once the iteration has ended. */
  readonly stats: SearchStats;
  /** What the user should know about the results, such as a limit that was reached. */
  readonly warnings: readonly string[];
}

/** A field is a string, or an array of them if it has several values. `_time` is ISO 8601 in UTC. */
export type Result = Readonly<Record<string, string | readonly string[]>>;

export type BucketOutcome =
  'skippedByTime' | 'skippedByFilter' | 'skippedByLexicon' | 'searched' | 'notNeeded' | 'unavailable';

export interface SearchStats {
  /** The outcomes add up to `total`. `notNeeded`: the search stopped first. `unavailable`: damaged, frozen or away. */
  readonly buckets: Readonly<Record<'total' | BucketOutcome, number>>;
  readonly slices: { readonly total: number; readonly inflated: number };
  readonly events: { readonly total: number; readonly examined: number; readonly matched: number };
  /** Read from the buckets' files. */
  readonly bytesRead: number;
  /** What was fetched from remote buckets, and not found in the cache. */
  readonly remote: { readonly requests: number; readonly bytes: number };
  readonly milliseconds: number;
}

/** What became of the buckets, oldest first. */
export interface OutcomeRuns {
  readonly outcomes: readonly BucketOutcome[];
  /** How many buckets each outcome is for. It is more than 1 where a manifest has judged them together. */
  readonly lengths: readonly number[];
}
