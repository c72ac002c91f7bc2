/** What detection and the parsers are given of a source. */

import { isSpace } from '../base/bytes.js';
import type { TableLayout } from '../event/events.js';
import type { Zone } from '../time/zone.js';

/** Some bytes of a source that make one line or one record. */
export interface ByteRange {
  readonly bytes: Buffer;
  readonly start: number;
  readonly end: number;
}

export interface Sample {
  readonly name: string;
  /** The start of the source. */
  readonly head: Buffer;
  /** Its first lines that are not blank, and their text. */
  readonly lines: readonly ByteRange[];
  readonly texts: readonly string[];
}

export interface ParserContext {
  /** Of timestamps that name none. */
  readonly zone: Zone;
  /** When the source was last written, in microseconds. */
  readonly modified: number;
  /** Tells the user something about this source, once. */
  notify(message: string): void;
}

/** Where in a record a format expects its timestamp. */
export type Layout = { readonly kind: 'text' | 'json' } | ({ readonly kind: 'cells' } & TableLayout);

/** Whether most of the sample's lines fit, leaving out indented ones and allowing for a banner. */
export function mostLines({ texts }: Sample, fits: (text: string) => boolean): boolean {
  const flush = texts.filter((text) => !isSpace(text.charCodeAt(0))).slice(0, 64);
  const first = flush.findIndex(fits);
  return first >= 0 && flush.filter(fits).length * 2 > flush.length - Math.min(first, flush.length / 2);
}
