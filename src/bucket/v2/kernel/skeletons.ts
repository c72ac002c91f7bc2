/**
 * Numbers a block's skeletons, and gives each of their holes a column.
 *
 * A skeleton is a u8 grammar and then pieces. A piece is a u16 column, a u8 role, a zero, a u16 length and that many
 * bytes of literal text, which come before the hole. The last piece has the role `END`, and no hole.
 *
 * Invariant: no hole cuts a word or an address, so an event's terms are those of its literals and of its values.
 */

import { Region } from '../../../base/kernel/region';
import { BARE, JSON_OBJECT, LOOSE, PAIRS, QUOTED, TEXT, WHOLE } from '../../../event/skeleton-codes';
import { isAsciiWord, sharedBytes } from '../../../terms/kernel/ascii';
import { END, ESCAPED, MAX_COLUMNS, PIECE_BYTES } from '../codes';
import { isEdge } from './find-time';
import { hashBytes } from './hash-bytes';
import { addHole, clearHoles, HOLE_BYTES, HOLES, hasTooManyHoles, holesEnd, QUOTE, SPACE } from './holes';
import { nextPiece } from './pieces';

const MAX_SKELETONS: u32 = 4000;
/** Every search that opens a block inflates all its skeletons. */
const MAX_BYTES: usize = 512 * 1024;
const MAX_LITERAL_BYTES: usize = 0xffff;
const SLOT_BITS: u32 = 13;
const COLUMN_SLOT_BITS: u32 = 12;
const REFUSED: u32 = -1;

@unmanaged
export class Skeleton {
  /** Where it is in `stored`, and also in `tagged`. */
  offset!: u32;
  length!: u32;
  /** Where the u16 columns of its holes are in `columnLists`. */
  columns!: u32;
  holes!: u32;
  rows!: u32;
}

@unmanaged
export class Column {
  key!: u32;
  pattern!: u32;
  /** The last skeleton to have it, plus one. A skeleton has a column at most once. */
  skeleton!: u32;
  /** Its first cell among the block's, their number, and a cursor in them. */
  first!: u32;
  cells!: u32;
  next!: u32;
  /** Its first value among the block's, and their number. */
  firstValue!: u32;
  values!: u32;
  hasSharedTerms!: bool;
}

/** The skeletons as they are stored, and as they are looked up: with each hole's tag in place of its column. */
export const stored = new Region();
const tagged = new Region();
export const columnLists = new Region();
export let skeletonCount: u32 = 0;
export let columnCount: u32 = 0;

/** Two more skeletons and one more column, for whole events, may come after the limits are reached. */
const SKELETONS: usize = memory.data((MAX_SKELETONS + 2) << 5, 16);
const COLUMNS: usize = memory.data((MAX_COLUMNS + 1) << 6, 16);
/** Hash tables of u16: a number plus one, or 0. */
const SLOTS: usize = memory.data(2 << SLOT_BITS, 16);
const COLUMN_SLOTS: usize = memory.data(2 << COLUMN_SLOT_BITS, 16);
let last: u32 = 0;

export function skeletonAt(number: u32): Skeleton {
  return changetype<Skeleton>(SKELETONS + (number << 5));
}

export function columnAt(number: u32): Column {
  return changetype<Column>(COLUMNS + (number << 6));
}

export function clearSkeletons(): void {
  stored.clear();
  tagged.clear();
  columnLists.clear();
  skeletonCount = columnCount = last = 0;
  skeletonAt(0).length = 0;
  memory.fill(SLOTS, 0, 2 << SLOT_BITS);
  memory.fill(COLUMN_SLOTS, 0, 2 << COLUMN_SLOT_BITS);
}

/** The skeleton that the holes leave of an event. If it cannot have one, the holes become one for the whole event. */
export function skeletonOf(start: usize, end: usize, grammar: u32): u32 {
  const number = hasTooManyHoles() ? REFUSED : find(start, end, grammar, false);
  return number === REFUSED ? wholeSkeleton(start, end, grammar & ESCAPED) : number;
}

export function wholeSkeleton(start: usize, end: usize, escaped: u32): u32 {
  clearHoles();
  addHole(start, end, WHOLE, 0);
  store<u8>(HOLES, 0, 11);
  return find(start, end, TEXT | escaped, true);
}

function find(start: usize, end: usize, grammar: u32, isWhole: bool): u32 {
  const text = tagged.reserve(end - start + holesEnd - HOLES + 16);
  store<u8>(text, grammar);
  let out = text + 1;
  let from = start;
  for (let hole = HOLES; hole < holesEnd; hole += HOLE_BYTES) {
    out = inline.always(putPiece(out, load<u32>(hole, 8), from, load<u32>(hole)));
    from = load<u32>(hole, 4);
  }
  const length = (putPiece(out, END << 16, from, end) - text) as u32;
  if (isAt(last, text, length)) return last;
  let slot = hashBytes(text, length) >> (32 - SLOT_BITS);
  for (; load<u16>(slot << 1, SLOTS) !== 0; slot = (slot + 1) & ((1 << SLOT_BITS) - 1)) {
    last = (load<u16>(slot << 1, SLOTS) as u32) - 1;
    if (isAt(last, text, length)) return last;
  }
  if (!isWhole && !(hasRoom(length) && cutsNoWord(text))) return REFUSED;
  store<u16>(slot << 1, skeletonCount + 1, SLOTS);
  last = add(text, length);
  return last;
}

function putPiece(out: usize, tag: u32, from: usize, to: usize): usize {
  const length = to - from;
  store<u32>(out, tag);
  store<u16>(out, length, 4);
  v128.store(out, v128.load(from), PIECE_BYTES);
  for (let at: usize = 16; at < length; at += 16) v128.store(out + at, v128.load(from + at), PIECE_BYTES);
  return out + PIECE_BYTES + length;
}

function isAt(number: u32, text: usize, length: u32): bool {
  const known = skeletonAt(number);
  return known.length === length && sharedBytes(tagged.start + known.offset, text, length) === length;
}

function hasRoom(length: u32): bool {
  const holes = ((holesEnd - HOLES) / HOLE_BYTES) as u32;
  if (length > MAX_LITERAL_BYTES || stored.size + length > MAX_BYTES) return false;
  return skeletonCount < MAX_SKELETONS && columnCount + holes < (MAX_COLUMNS as u32);
}

function cutsNoWord(text: usize): bool {
  for (let piece = text + 1; load<u8>(piece, 2) !== END; piece = nextPiece(piece)) {
    const after = nextPiece(piece);
    if (load<u16>(piece, 4) > 0 && !isEdge(load<u8>(after - 1))) return false;
    if (load<u16>(after, 4) > 0 ? !isEdge(load<u8>(after, PIECE_BYTES)) : load<u8>(after, 2) !== END) return false;
  }
  return true;
}

function add(text: usize, length: u32): u32 {
  const skeleton = skeletonAt(skeletonCount++);
  skeleton.offset = stored.size as u32;
  skeleton.length = length;
  skeleton.columns = columnLists.size as u32;
  skeleton.holes = skeleton.rows = 0;
  tagged.size += length;
  const copy = stored.add(length);
  memory.copy(copy, text, length);
  for (let piece = copy + 1; load<u8>(piece, 2) !== END; piece = nextPiece(piece)) {
    const column = columnFor(keyOf(piece, load<u8>(copy) & ~ESCAPED), load<u8>(piece, 3));
    store<u16>(piece, column);
    store<u8>(piece, 0, 3);
    store<u16>(columnLists.add(2), column);
    skeleton.holes++;
  }
  return skeletonCount - 1;
}

/** Says which holes share a column. A bad choice costs only space, since a skeleton names its own columns. */
function keyOf(piece: usize, grammar: u32): u32 {
  const role = load<u8>(piece, 2) as u32;
  const isSpelling = grammar !== (JSON_OBJECT as u32) && (role === QUOTED || role === LOOSE);
  let key = (load<u16>(piece) as u32) | ((isSpelling ? BARE : role) << 16) | (grammar << 24);
  if (grammar !== (JSON_OBJECT as u32) && grammar !== (PAIRS as u32)) return key;
  const first = piece + PIECE_BYTES;
  let at = nextPiece(piece);
  while (at > first && !isAsciiWord(load<u8>(at - 1))) at--;
  for (; at > first && load<u8>(at - 1) !== QUOTE && load<u8>(at - 1) !== SPACE; at--)
    key = key * 31 + load<u8>(at - 1);
  return key;
}

function columnFor(key: u32, pattern: u32): u32 {
  const mask = (1 << COLUMN_SLOT_BITS) - 1;
  let slot = ((key + pattern) * 0x9e3779b1) >> (32 - COLUMN_SLOT_BITS);
  for (; load<u16>(slot << 1, COLUMN_SLOTS) !== 0; slot = (slot + 1) & mask) {
    const number = (load<u16>(slot << 1, COLUMN_SLOTS) as u32) - 1;
    const known = columnAt(number);
    if (known.key !== key || known.pattern !== pattern || known.skeleton === skeletonCount) continue;
    known.skeleton = skeletonCount;
    return number;
  }
  const column = columnAt(columnCount);
  column.key = key;
  column.pattern = pattern;
  column.skeleton = skeletonCount;
  column.cells = 0;
  store<u16>(slot << 1, ++columnCount, COLUMN_SLOTS);
  return columnCount - 1;
}
