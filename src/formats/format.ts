/**
 * The definition of a log format. Every part but the name is optional, and `registry.ts` lists the definitions.
 *
 * Every search loads every definition, so a definition must not import a parser or timestamp detection. A format that
 * needs those keeps them in a `FormatReader`, which only ingest loads.
 *
 * Invariant: the index finds a value by the tokens of its text. A value that is not written in the event must declare
 * the tokens that it comes from, or an indexed search would miss events that a scan finds.
 */

import type { Extractor } from './extractor.js';
import type { Level, Scale } from './level/names.js';
import type { TimestampPlace } from './timestamps/anchor.js';

export interface Format {
  /** For a source of this format, the name is stored in its checkpoint and is its default source type. */
  readonly name: string;
  /** Detects a source that is parsed as plain text is. */
  readonly lines?: LineDetection;
  /** Extracts fields from an event of plain text, whatever its source type. */
  readonly fields?: Extractor;
  /** Like `fields`, but tried after the `fields` of every format, so that `pid=7` in a message beats the header's. */
  readonly fallbackFields?: Extractor;
  /** Extracts fields from an event that is a JSON object. */
  readonly jsonFields?: Extractor;
  /** For each extracted field that is not written in the text: its values, and the words that give each value. */
  readonly derivedFields?: ReadonlyMap<string, Readonly<Record<string, readonly string[]>>>;
  readonly level?: LevelRule;
  /** The length of a header that this format puts before another program's line, or 0 if the text has none. */
  wrapperLength?(text: string): number;
  /** Splits a line for `patterns`: the labels are kept as they are, and only the message is generalised. */
  splitHeader?(line: string): { labels: readonly (string | undefined)[]; message: string } | undefined;
}

export interface LineDetection {
  /** A source has this format if most of its first lines match. */
  matches(line: string): boolean;
  /** Where the timestamp is, provided that most lines match `pattern`. Otherwise its place is detected. */
  readonly timestamp?: { readonly pattern: RegExp; readonly place: TimestampPlace };
}

/** How a format declares a level. Every format's `atLineStart` is tried, then every `atMessageStart`, and so on. */
export interface LevelRule {
  /** A pattern whose only capturing group is the level. All formats' patterns are joined, so each costs little. */
  readonly atLineStart?: string;
  /** The same, but matched after any wrapper. */
  readonly atMessageStart?: string;
  /** The level of each captured text, if the pattern captures something other than a word of `level/names.ts`. */
  readonly scale?: Scale;
  /** The source types, in lower case, to which the pattern does not apply. */
  readonly notIn?: readonly string[];
  /** `message` is the end of `text`, after any wrapper. Null means that the event has no level, and ends the search. */
  inMessage?(message: string, text: string): Level | null | undefined;
  inJson?(text: string): Level | undefined;
  /** The tokens that an event has if this rule finds the level. `'words'` if those are always the level's own words. */
  readonly spellings: 'words' | ((level: Level) => readonly Spelling[]);
}

export interface Spelling {
  /** The event has one of these terms. Each `?` at the end stands for one character. */
  readonly anyOf: readonly string[];
  /** The event has this term too. */
  readonly beside?: string;
  /** The event has none of these source types. */
  readonly notIn?: readonly string[];
}
