/** What detection and the parsers are given of a source. */

import { isSpace } from '../base/bytes.js';
import type { TableLayout } from '../event/events.js';
import type { Zone } from '../time/zone.js';

/** One line or one record of a source. */
export interface ByteRange {
  readonly bytes: Buffer;
  readonly start: number;
  readonly end: number;
}

export interface Sample {
  readonly name: string;
  /** The start of the source. */
  readonly head: Buffer;
  /** The first lines that are not blank, and their text. */
  readonly lines: readonly ByteRange[];
  readonly texts: readonly string[];
}

export interface ParserContext {
  /** The zone of timestamps that name none. */
  readonly zone: Zone;
  /** When the source was last written, in microseconds. */
  readonly modified: number;
  /** Reports a notice about this source. Each message is shown once. */
  notify(message: string): void;
}

/** Where in a record a format expects its timestamp. */
export type RecordShape = { readonly kind: 'text' | 'json' } | ({ readonly kind: 'cells' } & TableLayout);

/** Whether most of the sample's lines fit, leaving out indented ones and allowing for a banner. */
export function mostLines({ texts }: Sample, fits: (text: string) => boolean): boolean {
  const unindented = texts.filter((text) => !isSpace(text.charCodeAt(0))).slice(0, 64);
  const first = unindented.findIndex(fits);
  return first >= 0 && unindented.filter(fits).length * 2 > unindented.length - Math.min(first, unindented.length / 2);
}
