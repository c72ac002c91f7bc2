/** What a bucket's Bloom filter rules out. A term is known by its label, since equal terms may be separate objects. */

import type { BucketReader } from '../../bucket/reader.js';
import type { TermQuery } from './index-query.js';

export async function absentLabels(reader: BucketReader, terms: readonly TermQuery[]): Promise<Set<string>> {
  const answers = terms.length > 0 ? await reader.mayContain(terms.map(({ hash }) => hash)) : [];
  return new Set(terms.filter((_, i) => !answers[i]).map(({ label }) => label));
}

/** A term that is absent from the text may still be in a timestamp, unless its markers are absent too. */
export function isRuledOut({ label, markers }: TermQuery, absent: ReadonlySet<string>): boolean {
  return absent.has(label) && markers.every((marker) => absent.has(marker.label));
}
