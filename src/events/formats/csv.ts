/** Tables with a header, separated by commas, tabs, semicolons or bars. The header names the fields and is no event. */

import { plural } from '../../base/text.js';
import { splitCells, type TableLayout } from '../../fields/table.js';
import { sightAll } from '../../time/shapes.js';
import { Stamp } from '../../time/stamp.js';
import type { EventSink, Format, Parser, ParserContext, ParserState, Piece, Recognition, Sample } from '../format.js';
import { SPLIT_NOTE } from '../limits.js';
import { Lines, withLineFeeds } from '../lines.js';
import type { Clock } from '../timing/clock.js';
import { rowsOf } from './csv-rows.js';

interface TableState extends TableLayout {
  /** The header's bytes, as Latin-1. Rows before it are a title, and a row like it is the header again. */
  readonly header: string;
  isPastHeader: boolean;
}

export const DELIMITERS = [',', '\t', ';', '|'];
export const MAX_TITLE_LINES = 20;
const ROWS_TO_CHECK = 50;

class TableParser implements Parser {
  private readonly traits: { readonly table: TableLayout };

  constructor(
    private readonly state: ParserState<TableState>,
    private readonly clock: Clock,
    private readonly context: ParserContext,
  ) {
    this.traits = { table: { columns: state.own.columns, delimiter: state.own.delimiter } };
  }

  read(bytes: Buffer, isFinal: boolean, sink: EventSink): number {
    const { clock, traits } = this;
    const { own } = this.state;
    const lines = new Lines(bytes, this.state.line, isFinal);
    for (const { start, end, number } of rowsOf(lines, own.delimiter, isFinal)) {
      if (lines.isCut) this.context.note(SPLIT_NOTE);
      const isHeader = end - start === own.header.length && bytes.toString('latin1', start, end) === own.header;
      if (own.isPastHeader && !isHeader) {
        clock.read(bytes, start, end);
        const joined = lines.number > number ? withLineFeeds(bytes, start, end) : undefined;
        if (joined) sink.add(joined, 0, joined.length, clock.time, clock.zone, number, traits);
        else sink.add(bytes, start, end, clock.time, clock.zone, number, traits);
      }
      own.isPastHeader ||= isHeader;
    }
    this.state.line = lines.nextNumber;
    return lines.next;
  }
}

function hasTimestamp({ bytes, start, end }: Piece): boolean {
  return !sightAll(new Stamp(), bytes, start, Math.min(end, start + 1000), end).next().done;
}

/** A header's cells are short, named, and nearly all filled; a title's are mostly empty, and a row's hold numbers. */
export function isHeaderLike(cells: readonly string[]): boolean {
  const names = cells.filter((cell) => cell !== '');
  const isName = (cell: string): boolean => cell.length <= 80 && /[^\d\s.,:/+-]/.test(cell) && !/[={}]/.test(cell);
  return names.length >= 2 && names.length * 2 > cells.length && names.every(isName);
}

/** A column that has no name, or that of an earlier one, is named by its place. */
export function columnNames(header: readonly string[]): string[] {
  const seen = new Set<string>();
  return header.map((name, i) => {
    const unique = name === '' ? `field${i + 1}` : seen.has(name) ? `${name}_${i + 1}` : name;
    seen.add(name);
    return unique;
  });
}

/** Whether a cell comes again and again in its column, as a value does and a name does not. */
function recursIn(cells: readonly string[], rows: readonly (readonly string[])[]): boolean {
  const others = rows.filter((row) => row.some((cell, i) => cell !== cells[i]));
  const alike = others.filter((row) => row.some((cell, i) => cell !== '' && cell === cells[i]));
  return alike.length >= Math.max(others.length / 4, 2);
}

/** Whether a row names the columns of those below it. Less proof is asked of a file that is named as a table. */
function isHeaderAt(i: number, rows: readonly Piece[], cells: readonly string[][], isNamedTable: boolean): boolean {
  const names = cells[i];
  const below = cells.slice(i + 1);
  const fitting = below.filter(
    ({ length }) =>
      length === names.length || (isNamedTable && length > Math.max(names.length / 2, 1) && length <= names.length + 1),
  );
  // The last row of a sample may be cut short, or be a total.
  const doMostFit = fitting.length >= Math.min(below.length * 0.8, below.length - 1);
  if (!isHeaderLike(names) || !doMostFit || hasTimestamp(rows[i]) || recursIn(names, below)) return false;
  if (isNamedTable) return below.length === 0 ? i === 0 : below[0].length <= names.length + 1 && fitting.length > 0;
  const isTerse = names.every((name) => name.split(' ').length <= 3);
  return (
    isTerse && fitting.length > 0 && (hasTimestamp(rows[i + 1]) || (i === 0 && names.length > 2 && fitting.length > 1))
  );
}

function findTable(sample: Sample, delimiter: string): Recognition<TableState> | undefined {
  const isNamedTable = /\.[ctp]sv(?:\.\w+)*$/i.test(sample.name);
  const textOf = ({ bytes, start, end }: Piece): string => bytes.toString('utf8', start, end);
  const rows: Piece[] = [];
  for (const row of rowsOf(new Lines(sample.head, 1, true), delimiter, true)) {
    // In a file that does not call itself a table, a time above any header means that it is a log.
    if (rows.length === 0 && !isNamedTable && hasTimestamp(row) && /^\W?\d/.test(textOf(row))) return undefined;
    if (rows.push(row) > MAX_TITLE_LINES + ROWS_TO_CHECK) break;
  }
  const cells = rows.map((row) => splitCells(textOf(row), delimiter));
  const title = cells.slice(0, MAX_TITLE_LINES).findIndex((_, i) => isHeaderAt(i, rows, cells, isNamedTable));
  if (title < 0 || (!isNamedTable && rows.slice(0, title).filter(hasTimestamp).length > 1)) return undefined;

  const columns = columnNames(cells[title]);
  const { bytes, start, end } = rows[title];
  return {
    own: { columns, delimiter, header: bytes.toString('latin1', start, end), isPastHeader: false },
    layout: { kind: 'cells', columns, delimiter },
    records: [
      ...rows.slice(title + 1),
      ...sample.lines.filter((line) => line.bytes !== bytes || line.start > rows[rows.length - 1].end),
    ],
    notes:
      title > 0
        ? [
            `${plural(title, 'line')} above the header ${title === 1 ? 'was' : 'were'} taken for a title, and not indexed.`,
          ]
        : [],
  };
}

export const csv: Format<TableState> = {
  name: 'csv',
  recognise(sample) {
    const top = sample.texts.slice(0, MAX_TITLE_LINES);
    const tables = DELIMITERS.filter((delimiter) => top.some((text) => text.includes(delimiter))).flatMap(
      (delimiter) => findTable(sample, delimiter) ?? [],
    );
    return tables.sort((a, b) => b.own.columns.length - a.own.columns.length)[0];
  },
  parser: (state, clock, context) => new TableParser(state, clock, context),
};
