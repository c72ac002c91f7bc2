/** Counts, from a journal of blocks, the terms that its lexicon does not list: ids, and the tokens of timestamps. */

import type { ColumnBlock } from '../bucket/columns.js';
import type { BucketReader, Slice, UnitLexicon } from '../bucket/reader.js';
import { EventCursor } from '../fields/event-fields.js';
import { readings } from '../match/text-match.js';
import { ID_PREFIX_DIGITS } from '../terms/key-kinds.js';
import { isHex, isId } from '../terms/keys.js';
import { markersOfToken, mayBeInTime } from '../terms/time-terms.js';
import { tokenize } from '../terms/tokenizer.js';

type Counts = Map<string, number>;

/** Whether the lexicon may lack the token, or count too few of its events. */
export const mayBeUnlisted = (token: string): boolean => isId(token) || markersOfToken(token).length > 0;

/** Every such token that the wildcard pattern may fit, with its number of events. */
export async function unlistedTerms(reader: BucketReader, lexicon: UnitLexicon, pattern: string): Promise<Counts> {
  const counts: Counts = new Map();
  const parts = pattern.split('*');
  const [start] = parts;
  if (!parts.every((part) => part === '' || isHex(part) || mayBeInTime(part))) return counts;
  if (start.length >= ID_PREFIX_DIGITS && !mayBeInTime(start)) await addIds(reader, lexicon, start, counts);
  else {
    const longest = parts.reduce((a, b) => (b.length > a.length ? b : a));
    for await (const slice of reader.allSlicesCounted()) countTokens(slice, longest, mayBeUnlisted, counts);
  }
  return counts;
}

/** Adds the ids with this start, which must be long enough for `placesOfId`. */
export async function addIds(reader: BucketReader, lexicon: UnitLexicon, start: string, counts: Counts): Promise<void> {
  const blocks = await lexicon.slices();
  for (const place of await lexicon.placesOfId(start)) {
    const block = (await reader.openBlock?.(blocks[place.block])) as ColumnBlock;
    try {
      const rows = await block.find({ text: start, isOpenAfter: true }, place.units);
      countTokens(await block.events(rows), start, (token) => token.startsWith(start) && isId(token), counts);
    } finally {
      block.close();
    }
  }
}

/** Counts the events that have each wanted token, among the tokens that have this piece. */
function countTokens(slice: Slice, piece: string, isWanted: (token: string) => boolean, counts: Counts): void {
  const event = new EventCursor(slice, '');
  event.expectMany();
  const tokens = new Set<string>();
  for (let i = 0; i < slice.count; i++) {
    for (const text of readings(event.moveTo(i).text, false))
      if (text.includes(piece)) for (const token of tokensOf(text)) if (token.includes(piece)) tokens.add(token);
    if (tokens.size === 0) continue;
    for (const token of tokens) {
      const count = counts.get(token);
      if (count !== undefined || isWanted(token)) counts.set(token, (count ?? 0) + 1);
    }
    tokens.clear();
  }
}

function tokensOf(text: string): readonly string[] {
  if (/[^\0-\x7f]/.test(text)) return tokenize(text).map(({ start, end }) => text.slice(start, end));
  return text.match(/[a-z\d]+/g) ?? [];
}
