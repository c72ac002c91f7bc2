/** Reads fields from a block's columns. Each is worked out once for each distinct value, and not for each event. */

import type { ColumnBlock, Groups, RowIds } from '../../bucket/columns.js';
import { countEvents, type EventSet, intersect, isEmpty, noEvents, subtract, unite } from '../../bucket/event-set.js';
import { type ColumnField, type Reading, type StreamKind, UNPROVED } from '../../fields/column-fields.js';
import type { Value } from '../../fields/event-fields.js';

/** A field's value in each of the rows `proved`: that of row `i` is `values[ids.view()[i]]`. */
export interface FieldVector {
  readonly proved: EventSet;
  readonly ids: RowIds;
  readonly values: readonly (Value | undefined)[];
}

/** With so few, reading them all costs less than finding which of them some rows have. */
const FEW_SKELETONS = 8;
const FEW_VALUES = 64;

/** A block that is being scanned. */
export interface OpenBlock {
  readonly block: ColumnBlock;
  readonly index: string;
  /** At least the rows that have these ASCII letters and digits, other than in the column `exceptIn`. Do not change it. */
  rowsWith(text: string, exceptIn?: number): Promise<EventSet>;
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
      : within(
          rows,
          block.rowsWhere(ids, (id) => kinds[id] === kind),
        );
    if (kind) await reader.addKind(kind, ofKind);
    else reader.addStreams(ofKind, ids, given);
  }
  return { proved: reader.proved, ids: reader.ids ?? block.group(reader.proved, []).ids, values: reader.values };
}

/** Changes `set`, and gives it back. */
export function within(rows: EventSet, set: EventSet): EventSet {
  intersect(set, rows);
  return set;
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
    if (block.skeletons.length > FEW_SKELETONS) return undefined;
    const [reading, ...others] = block.skeletons.map((skeleton) => kind.readingsOf(skeleton)[0]);
    if (reading?.columns.length !== 1 || reading.isCostly || reading.unlessHas !== undefined) return undefined;
    if (others.some((other) => other !== reading)) return undefined;
    const ids = await block.columnIds(reading.columns[0]);
    if (ids.size > FEW_VALUES && countEvents(rows) < block.count) return undefined;
    const values: (Value | undefined)[] = [];
    const declined = readEach(reading.read, [await block.valuesAt(reading.columns[0])], ids.size, values);
    const proved =
      declined.size === 0
        ? rows.slice()
        : within(
            rows,
            block.rowsWhere(ids, (id) => !declined.has(id)),
          );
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
      const readings = this.skeletonsOf(left, skeletonIds).map(
        (id) => [id, kind.readingsOf(block.skeletons[id])[round]] as const,
      );
      const bySkeleton = new Map(readings.filter(([, reading]) => reading && !(this.isCheapOnly && reading.isCostly)));
      if (bySkeleton.size === 0) return;
      const distinct = new Set(bySkeleton.values());
      for (const reading of distinct) {
        const isForAll = distinct.size === 1 && bySkeleton.size === readings.length;
        await this.add(
          reading,
          isForAll
            ? left.slice()
            : within(
                left,
                block.rowsWhere(skeletonIds, (id) => bySkeleton.get(id) === reading),
              ),
        );
      }
      left = left.slice();
      subtract(left, this.proved);
    }
  }

  private skeletonsOf(rows: EventSet, skeletonIds: RowIds): number[] {
    if (skeletonIds.size <= FEW_SKELETONS) return [...this.block.skeletons.keys()];
    const { firsts } = this.block.group(rows, [skeletonIds]);
    const ids = skeletonIds.view();
    return Array.from(firsts, (row) => ids[row]);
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
    unite(
      this.proved,
      declined.size === 0
        ? rows
        : within(
            rows,
            block.rowsWhere(ids, (id) => !declined.has(id)),
          ),
    );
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
