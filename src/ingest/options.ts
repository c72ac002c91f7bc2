/** What can be asked of an ingest, and what it reports. These types are public, so they import nothing. */

/** How to read a source, where detection should not decide. Each replaces a rule of `logidx.toml`. */
export interface ReadOptions {
  /** The events' `source`, in place of the path. Several logs may share one. */
  readonly source?: string;
  readonly sourcetype?: string;
  readonly host?: string;
  /** The zone of timestamps that name none. The machine's by default. */
  readonly tz?: string;
  /** The year of each source's first event, where timestamps name none. */
  readonly year?: number;
  /** A strptime format. */
  readonly timeFormat?: string;
  /** The JSON key or dotted path, column, `key=` or XML name that holds the time. */
  readonly timeField?: string;
  /** A label that `TextDecoder` knows. A byte-order mark overrides it. */
  readonly encoding?: string;
}

export interface IngestOptions extends ReadOptions {
  /** `main` by default. */
  readonly index?: string;
  /** Globs. One with no slash is tested against the name of each file and folder. */
  readonly include?: readonly string[];
  readonly exclude?: readonly string[];
  /** Goes on reading what is added to the paths, until the signal aborts. */
  readonly follow?: boolean;
  /** Stops the ingest and keeps what has been read. It then throws the signal's reason, unless it was following. */
  readonly signal?: AbortSignal;
  onProgress?(progress: IngestProgress): void;
  onNotice?(notice: Notice): void;
  /** @internal */
  readonly tuning?: { readonly bucketBytes?: number; readonly sliceBytes?: number; readonly workers?: number };
}

/** Something that was not read, or not all of it. A `problem` makes the ingest exit 2; a `note` does not. */
export interface Notice {
  readonly level: 'note' | 'problem';
  readonly name: string;
  /** One sentence that gives the cause, and the remedy if there is one. It does not repeat the name. */
  readonly message: string;
}

export interface IngestProgress {
  /** Bytes of the files as they are on disk. The total is 0 for a pipe. */
  readonly bytesDone: number;
  readonly bytesTotal: number;
  readonly events: number;
  /** Whether the ingest has read all that there is, and is waiting for more. */
  readonly isWaiting: boolean;
}

export interface IngestSummary {
  readonly events: number;
  /** The size of the new events' text. */
  readonly bytes: number;
  readonly buckets: number;
  /** How many sources had something new, and how many had not. Each member of an archive is a source. */
  readonly sourcesRead: number;
  readonly sourcesUnchanged: number;
  /** What was guessed, skipped or unreadable. With any `problem`, some source was not read in full. */
  readonly notices: readonly Notice[];
  readonly milliseconds: number;
}
