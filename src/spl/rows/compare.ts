/**
 * The automatic order of `sort`: numbers by size, IPv4 addresses by their parts, and other text by its UTF-8 bytes.
 *
 * Splunk chooses a rule for each pair, which is not transitive: 9 < 10 < 1x < 9. Here values are ordered by kind first
 * (text that starts below "0", numbers, addresses, other text), so the result never depends on the input's order.
 */

import { compareText, parseNumber } from '../../base/text.js';
import { textOf, type Value } from './row.js';

/** A value that is parsed once for many comparisons. Keys are ordered by kind, then number, then text. */
export interface SortKey {
  readonly kind: number;
  readonly number: number;
  readonly text: string;
}

export const KINDS = { punctuation: 0, number: 1, address: 2, text: 3 } as const;

const IPV4 = /^(\d{1,3})\.(\d{1,3})\.(\d{1,3})\.(\d{1,3})$/;

export function compareValues(a: Value, b: Value): number {
  return compareKeys(automaticKey(a), automaticKey(b));
}

export function compareKeys(a: SortKey, b: SortKey): number {
  return a.kind - b.kind || a.number - b.number || compareText(a.text, b.text);
}

export function automaticKey(value: Value): SortKey {
  if (typeof value === 'number') return { kind: KINDS.number, number: value, text: '' };
  const text = textOf(value);
  if (text >= ':') return { kind: KINDS.text, number: 0, text };
  return numberKey(text) ?? addressKey(text) ?? { kind: text < '0' ? KINDS.punctuation : KINDS.text, number: 0, text };
}

export function numberKey(text: string): SortKey | undefined {
  const number = parseNumber(text);
  if (number === undefined) return undefined;
  // Long ids and nanosecond times can round to the same double, so their zero-padded digits break the tie.
  const isRounded = Math.abs(number) > Number.MAX_SAFE_INTEGER;
  return { kind: KINDS.number, number, text: isRounded && /^\d+$/.test(text) ? text.padStart(40, '0') : '' };
}

export function addressKey(text: string): SortKey | undefined {
  const parts = IPV4.exec(text)?.slice(1).map(Number);
  if (!parts?.every((part) => part < 256)) return undefined;
  return { kind: KINDS.address, number: parts.reduce((sum, part) => sum * 256 + part), text: '' };
}
