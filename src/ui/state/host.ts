/** What the UI is given by the command that starts it. It is all plain data and functions, as bundles share no class. */

import type { IngestProgress } from '../../ingest/options.js';
import type { Searcher } from '../../search/api.js';

/** The host's searcher, with the user's zone added to each request. */
export type Backend = Pick<Searcher, 'ask'>;

export interface Host {
  readonly searcher: Searcher;
  readonly query: string;
  readonly tz?: string;
  /** Earlier queries, oldest first. */
  readonly history: readonly string[];
  remember(query: string): void;
  /** The shell command that gives the query's results. */
  commandFor(query: string): string;
  /** Resolves to a sentence that says what was written. */
  save(query: string, path: string, isOldestFirst: boolean): Promise<string>;
  /** Present if paths are being ingested. */
  watchIngest?(listener: (news: IngestNews) => void): void;
}

export interface IngestNews {
  readonly progress?: IngestProgress;
  /** A sentence for the user. */
  readonly notes?: readonly { readonly text: string; readonly isProblem: boolean }[];
  /** All that was there at the start has been read, or reading has failed. */
  readonly isCaughtUp?: boolean;
}

export interface Fault {
  readonly message: string;
  readonly remedy?: string;
  readonly location?: { readonly query: string; readonly offset: number };
}

export function faultText({ message, remedy }: Fault): string {
  return remedy ? `${message} ${remedy}` : message;
}

/** What a part of the state needs of the whole. */
export interface Surroundings {
  readonly backend: Backend;
  /** Asks for the screen to be drawn again. */
  changed(): void;
  /** Shows a line until the next key. */
  say(text: string): void;
  /** The same, and keeps it among the notes. */
  warn(text: string): void;
}
