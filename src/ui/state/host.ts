/** What the command provides to the UI. It has no classes, because the UI's bundle has its own copies of those. */

import type { IngestProgress } from '../../ingest/options.js';
import type { Searcher } from '../../search/api.js';

/** The host's searcher, with the user's zone added to each request. */
export type UiSearcher = Pick<Searcher, 'ask'>;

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
  /** Throws if the file exists already. */
  saveText(path: string, text: string): void;
  readonly marks: MarkKeeper;
  /** Whether the store is removed when the UI ends. */
  readonly isTemporary?: boolean;
  /** The paths of the logs, as far as they are known. */
  sources(): readonly string[];
  /** Present for a local store. Says which logs have changed since they were read, if any have. */
  staleness?(): string | undefined;
  /** Present for a local store. */
  isBeingWritten?(): boolean;
  /** Present if paths are being ingested. */
  watchIngest?(listener: (update: IngestUpdate) => void): void;
}

export interface Mark {
  /** Identifies the event. The other properties only help to find it. */
  readonly key: string;
  readonly source: string;
  readonly line: number;
  readonly time: number;
  readonly note: string;
}

export interface MarkKeeper {
  read(): Mark[];
  /** With no mark, it removes the one that has the key. */
  write(key: string, mark: Mark | undefined): void;
}

export interface IngestUpdate {
  readonly progress?: IngestProgress;
  /** Notices from the ingest, each formatted as a sentence. */
  readonly notices?: readonly { readonly text: string; readonly isProblem: boolean }[];
  /** True once everything that existed at the start has been read, or reading has failed. */
  readonly isCaughtUp?: boolean;
}

/** An error as plain data. It has a remedy if it was a `LogidxError`. */
export interface ErrorInfo {
  readonly message: string;
  readonly remedy?: string;
  readonly location?: { readonly query: string; readonly offset: number };
}

export function errorText({ message, remedy }: ErrorInfo): string {
  return remedy ? `${message} ${remedy}` : message;
}

/** The part of `App` that the other classes of the state use. */
export interface UiContext {
  readonly searcher: UiSearcher;
  /** Asks for the screen to be drawn again. */
  changed(): void;
  /** Shows a line until the next key. */
  say(text: string): void;
  /** Shows a warning until the next key, and keeps it on the page of notes. */
  warn(text: string): void;
}
