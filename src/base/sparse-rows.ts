/**
 * Writes rows that fill few of their table's columns, as events with varied keys do. The cost is proportional to the
 * cells that have a value, because a run of empty cells is one repeated string.
 */

export type PlacedCell<Cell> = readonly [column: number, cell: Cell];

export type CellPlacer<Value, Cell> = (row: Iterable<readonly [name: string, value: Value]>) => PlacedCell<Cell>[];

const CHUNK_LENGTH = 256 * 1024;

/** Makes a function that gives a row's cells from left to right. A field that has no column is left out. */
export function cellPlacer<Value, Cell>(
  columns: readonly string[],
  cellOf: (name: string, value: Value) => Cell,
): CellPlacer<Value, Cell> {
  const columnsByName = new Map(columns.map((name): [string, number[]] => [name, []]));
  for (const [column, name] of columns.entries()) columnsByName.get(name)?.push(column);
  return (row) => {
    const cells: PlacedCell<Cell>[] = [];
    let isSorted = true;
    for (const [name, value] of row) {
      for (const column of columnsByName.get(name) ?? []) {
        isSorted &&= cells.length === 0 || cells[cells.length - 1][0] < column;
        cells.push([column, cellOf(name, value)]);
      }
    }
    return isSorted ? cells : cells.sort((a, b) => a[0] - b[0]);
  };
}

/** Joins `count` cells, and writes `empty` for each that is missing. */
export function joinCells(cells: readonly PlacedCell<string>[], count: number, empty = '', separator = ','): string {
  const gap = empty + separator;
  let text = '';
  let next = 0;
  for (const [column, cell] of cells) {
    if (column > next) text += gap.repeat(column - next);
    next = column + 1;
    text += next < count ? cell + separator : cell;
  }
  return next < count ? text + gap.repeat(count - next - 1) + empty : text;
}

/** Yields the rows' text in chunks of bounded size, since a page of wide rows may not fit in memory. */
export function* inChunks<Row>(rows: Iterable<Row>, textOf: (row: Row) => string): Generator<string> {
  let chunk = '';
  for (const row of rows) {
    chunk += textOf(row);
    if (chunk.length < CHUNK_LENGTH) continue;
    yield chunk;
    chunk = '';
  }
  if (chunk !== '') yield chunk;
}
