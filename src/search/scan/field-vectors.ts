/** Reads fields from a block's columns. Each is worked out once for each distinct value, and not for each event. */

import { type ColumnBlock, type Groups, idsAt, type RowIds } from '../../bucket/columns.js';
import { countEvents, difference, type EventSet, isEmpty, noEvents, subtract, unite } from '../../bucket/event-set.js';
import { type ColumnField, type Reading, type StreamKind, UNPROVED } from '../../fields/column-fields.js';
import type { Value } from '../../fields/event-fields.js';
import type { Scope } from '../../knowledge/derivation.js';

/** A field's value in each of the rows `proved`: that of row `i` is `values[ids.view()[i]]`. */
export interface FieldVector {
  readonly proved: EventSet;
  readonly ids: RowIds;
  readonly values: readonly (Value | undefined)[];
}

/** With so few, reading them all costs less than finding which of them some rows have. */
const FEW_SKELETONS = 8;
const FEW_VALUES = 64;
/** Among more skeletons than this, a rare one is not proved. */
const MANY_SKELETONS = 64;
/** A proof costs about as much as rebuilding this many rows, and a pass over a block as much as this share of them. */
const ROWS_WORTH_READING = 50;
const SHARE_WORTH_READING = 1 / 200;
/** The first proof has all of a block's skeletons parsed, and each costs about this many rows. */
const ROWS_WORTH_PARSING = 20;

interface Use {
  readonly skeletons: Set<number>;
  rows: number;
}

/** A block that is being scanned. */
export interface OpenBlock {
  readonly block: ColumnBlock;
  readonly index: string;
  /** At least the rows that have these ASCII letters and digits, other than in the column `exceptIn`. Do not change it. */
  rowsWith(text: string, exceptIn?: number): Promise<EventSet>;
  /** False only if no row has any of the words. */
  mayHaveAny(words: readonly string[]): Promise<boolean>;
  rowsIn(scope: Scope, rows: EventSet): Promise<Verdicts>;
}

/** `possible` has the rows that pass, and those that are in doubt. */
export interface Verdicts {
  readonly passed: EventSet;
  readonly possible: EventSet;
}

/** Reads one field of some rows, as `readVector` does. */
export type VectorSource = (open: OpenBlock, rows: EventSet, isCheapOnly: boolean) => Promise<FieldVector>;

/** Some rows of a block, and their fields. */
export interface ProvedRows {
  readonly rows: EventSet;
  readonly vectors: readonly FieldVector[];
}

/** Reads the fields of those of the rows for which the columns give them all. */
export async function readVectors(
  open: OpenBlock,
  fields: readonly VectorSource[],
  wanted: EventSet,
  isCheapOnly = false,
): Promise<ProvedRows> {
  let rows = wanted;
  const vectors: FieldVector[] = [];
  for (const field of fields) {
    if (isEmpty(rows)) break;
    vectors.push(await field(open, rows, isCheapOnly));
    rows = vectors[vectors.length - 1].proved;
  }
  return { rows, vectors };
}

/** Gives up on rows that the columns cannot answer, or with `isCheapOnly`, cannot answer without their messages. */
export async function readVector(
  open: OpenBlock,
  field: ColumnField,
  rows: EventSet,
  isCheapOnly = false,
): Promise<FieldVector> {
  const { block, index } = open;
  const reader = new VectorReader(open, isCheapOnly);
  const { streams, ids } = await block.streams();
  const given = streams.map((stream) => field.valueOf(stream, index));
  const kinds = streams.map((stream, i) => (given[i] === undefined ? field.kindOf(stream) : undefined));
  const direct = kinds[0] && kinds.every((kind) => kind === kinds[0]) && (await reader.direct(kinds[0], rows));
  if (direct) return direct;
  for (const kind of new Set(kinds)) {
    const ofKind = kinds.every((other) => other === kind)
      ? rows
      : block.rowsWhere(rows, ids, (id) => kinds[id] === kind);
    if (kind) await reader.addKind(kind, ofKind);
    else reader.addStreams(ofKind, ids, given);
  }
  return { proved: reader.proved, ids: reader.ids ?? block.group(reader.proved, []).ids, values: reader.values };
}

class VectorReader {
  readonly proved: EventSet;
  readonly values: (Value | undefined)[] = [];
  ids: RowIds | undefined;
  private readonly block: ColumnBlock;

  constructor(
    private readonly open: OpenBlock,
    private readonly isCheapOnly: boolean,
  ) {
    this.block = open.block;
    this.proved = noEvents(open.block.count);
  }

  addStreams(rows: EventSet, streamIds: RowIds, given: readonly (Value | undefined)[]): void {
    const { firsts } = this.group(rows, [streamIds]);
    const streamOfRow = streamIds.view();
    for (const row of firsts) this.values.push(given[streamOfRow[row]]);
    unite(this.proved, rows);
  }

  /** Where one column gives the field in every row, its ids can be the vector's. */
  async direct(kind: StreamKind, rows: EventSet): Promise<FieldVector | undefined> {
    const { block } = this;
    if (block.skeletonCount > FEW_SKELETONS) return undefined;
    const [reading, ...others] = block.skeletons.map((skeleton) => kind.readingsOf(skeleton)[0]);
    if (reading?.columns.length !== 1 || reading.isCostly || reading.unlessHas !== undefined) return undefined;
    if (others.some((other) => other !== reading)) return undefined;
    const ids = await block.columnIds(reading.columns[0]);
    if (ids.size > FEW_VALUES && countEvents(rows) < block.count) return undefined;
    const values: (Value | undefined)[] = [];
    const declined = readEach(reading.read, [await block.valuesAt(reading.columns[0])], ids.size, values);
    const proved = declined.size === 0 ? rows.slice() : block.rowsWhere(rows, ids, (id) => !declined.has(id));
    return declined.size === 0 || block.skeletons.every((skeleton) => kind.readingsOf(skeleton).length === 1)
      ? { proved, ids, values }
      : undefined;
  }

  /** Each round tries the next reading of every skeleton, on the rows that are left. */
  async addKind(kind: StreamKind, rows: EventSet): Promise<void> {
    const { block } = this;
    const skeletonIds = await block.skeletonIds();
    let left = rows;
    for (let round = 0; !isEmpty(left); round++) {
      const readings = this.readingsFor(kind, round, left, skeletonIds);
      if (readings.length === 0) return;
      for (const [reading, { skeletons }] of readings) {
        const isForAll = skeletons.size === skeletonIds.size;
        await this.add(
          reading,
          isForAll ? left.slice() : block.rowsWhere(left, skeletonIds, (id) => skeletons.has(id)),
        );
      }
      left = difference(left, this.proved);
    }
  }

  /** Each reading takes a pass over the block, so the rows of rare ones are cheaper to leave to the matcher. */
  private readingsFor(kind: StreamKind, round: number, rows: EventSet, skeletonIds: RowIds): [Reading, Use][] {
    const { block } = this;
    const uses = new Map<Reading, Use>();
    for (const [id, count] of this.skeletonsOf(rows, skeletonIds)) {
      const reading = kind.readingsOf(block.skeletons[id])[round];
      if (!reading || (this.isCheapOnly && reading.isCostly)) continue;
      const use = uses.get(reading) ?? { skeletons: new Set(), rows: 0 };
      use.skeletons.add(id);
      use.rows += count;
      uses.set(reading, use);
    }
    const worthwhile = ROWS_WORTH_READING + block.count * SHARE_WORTH_READING;
    return [...uses]
      .sort((a, b) => b[1].rows - a[1].rows)
      .filter(([, use], i) => i < FEW_SKELETONS || use.rows >= worthwhile);
  }

  /** The skeletons that are worth a proof, each with its number of rows, or with 0 if there are few to choose from. */
  private skeletonsOf(rows: EventSet, skeletonIds: RowIds): [id: number, rows: number][] {
    if (skeletonIds.size <= FEW_SKELETONS) return Array.from({ length: skeletonIds.size }, (_, id) => [id, 0]);
    const { firsts, weights } = this.block.group(rows, [skeletonIds]);
    const all = Array.from(idsAt(skeletonIds, firsts), (id, i): [number, number] => [id, weights[i]]);
    if (all.length <= MANY_SKELETONS) return all;
    const common = all.filter(([, count]) => count >= ROWS_WORTH_READING);
    const covered = common.reduce((sum, [, count]) => sum + count, 0);
    return covered >= skeletonIds.size * ROWS_WORTH_PARSING ? common : [];
  }

  private async add({ columns, unlessHas, exceptIn, read }: Reading, rows: EventSet): Promise<void> {
    const { block, values } = this;
    if (unlessHas !== undefined && !isEmpty(rows)) subtract(rows, await this.open.rowsWith(unlessHas, exceptIn));
    if (isEmpty(rows)) return;
    const keys: RowIds[] = [];
    for (const column of columns) keys.push(await block.columnIds(column));
    const { ids, firsts } = this.group(rows, keys);
    const texts: string[][] = [];
    for (const column of columns) texts.push(await block.valuesAt(column, firsts));
    const declined = readEach(read, texts, firsts.length, values);
    unite(this.proved, declined.size === 0 ? rows : block.rowsWhere(rows, ids, (id) => !declined.has(id)));
  }

  private group(rows: EventSet, keys: readonly RowIds[]): Groups {
    const groups = this.block.group(rows, keys, this.ids);
    this.ids = groups.ids;
    return groups;
  }
}

/** Appends a value for each group, and returns the positions of those that the reading declined. */
function readEach(
  read: Reading['read'],
  texts: readonly string[][],
  count: number,
  values: (Value | undefined)[],
): Set<number> {
  const declined = new Set<number>();
  const tuple = texts.map(() => '');
  for (let group = 0; group < count; group++) {
    for (let i = 0; i < tuple.length; i++) tuple[i] = texts[i][group];
    const value = read(tuple);
    if (value === UNPROVED) declined.add(values.length);
    values.push(value === UNPROVED ? undefined : value);
  }
  return declined;
}
