/**
 * A lookup file's bytes, read as people save them and written so that they read back the same.
 *
 * What a plain cell cannot say goes in a column `__mv_NAME`, as in Splunk: several values as `$a$;$b$`, and so the
 * empty string, which is not null, as `$$`. Blank text goes there too, or its row could be taken for a blank one.
 */

import type * as CsvParse from 'csv-parse/sync';
import type * as CsvStringify from 'csv-stringify/sync';
import { LogidxError, reasonOf } from '../base/errors.js';
import { escapeFormula, escapeHeader, unescapeFormula } from '../base/formula.js';
import { requirePackage } from '../base/package.js';
import { formatBytes, plural } from '../base/text.js';
import { columnNames, DELIMITERS, isHeaderLike, MAX_TITLE_LINES } from '../formats/csv/names.js';
import type { FieldValue } from '../formats/layer.js';

export type Cells = readonly (FieldValue | undefined)[];

export interface LookupTable {
  readonly columns: readonly string[];
  readonly rows: readonly Cells[];
}

interface Dialect {
  readonly delimiter: string;
  /** How many rows stand above the header. */
  readonly titles: number;
  readonly width: number;
  /** How many of the first rows have that width. */
  readonly fitting: number;
}

/** Within these limits, a table and its index fit in the memory that one command may use. */
export const MAX_LOOKUP_BYTES = 32 * 1024 * 1024;
export const MAX_LOOKUP_ROWS = 500_000;
export const MAX_LOOKUP_CELLS = 10_000_000;

const SAMPLE_ROWS = MAX_TITLE_LINES + 50;
const VALUES_PREFIX = '__mv_';
const ENCODED_VALUE = /\$([^$]*(?:\$\$[^$]*)*)\$(?:;|$)/gy;
/** How `encodeLookup` starts a file. */
const QUOTED_HEADER = /^(?:"[^"]*")+(?:,(?!""[,\n])(?:"[^"]*")+)+\n/;

export function decodeLookup(bytes: Buffer, path: string, warn: (message: string) => void): LookupTable {
  const text = textOf(bytes, path);
  const { delimiter, titles } = layoutOf(text);
  let rows: string[][];
  try {
    rows = parseRows(text, delimiter, { to: MAX_LOOKUP_ROWS + titles + 2 });
  } catch (error) {
    throw unreadable(`${path} is not CSV. ${reasonOf(error)}.`, 'Close the quote, or write a literal one as "".');
  }
  if (titles > 0)
    warn(`${path}: ${plural(titles, 'line')} above the header ${titles > 1 ? 'were' : 'was'} taken for a title.`);
  const [header = []] = rows.splice(0, titles + 1).slice(titles);
  const width = rows.reduce((most, row) => Math.max(most, filledLength(row)), filledLength(header));
  checkLookupSize(path, { rows: rows.length, columns: width });
  if (width > header.length) {
    const row = rows.find((cells) => filledLength(cells) > header.length) as string[];
    throw unreadable(
      `${path} has ${plural(header.length, 'column')}, but this row has more cells: ${row.join(delimiter).slice(0, 200)}`,
      `Put each cell that holds a ${JSON.stringify(delimiter)} in double quotes.`,
    );
  }

  const names = columnNames(header.slice(0, width).map(unescapeFormula));
  const positions = new Map(names.map((name, i) => [name, i]));
  const columns = names.filter(
    (name) => !(name.startsWith(VALUES_PREFIX) && positions.has(name.slice(VALUES_PREFIX.length))),
  );
  const sources = columns.map((name) => [positions.get(name) as number, positions.get(VALUES_PREFIX + name) ?? width]);
  const cellsOf = (row: readonly string[]): Cells =>
    sources.map(([plain, encoded]) =>
      row[encoded] ? decodeValues(row[encoded]) : row[plain] ? unescapeFormula(row[plain]) : undefined,
    );
  // Converted in place, so that the table is never in memory twice.
  const table: Cells[] = rows;
  for (let i = 0; i < rows.length; i++) table[i] = cellsOf(rows[i]);
  return { columns, rows: table };
}

/** Every cell is quoted, so that no value can be mistaken for another delimiter when the file is read. */
export function encodeLookup({ columns, rows }: LookupTable): Buffer {
  if (columns.length === 0) return Buffer.alloc(0);
  const isPlain = (value: FieldValue | undefined): boolean => typeof value !== 'object' && value?.trim() !== '';
  const encoded = [...columns.keys()].filter((i) => !rows.every((row) => isPlain(row[i])));
  const lineOf = (row: Cells): string[] => [
    ...columns.map((_, i) => escapeFormula([row[i] ?? []].flat().join('\n'))),
    ...encoded.map((i) => (isPlain(row[i]) ? '' : encodeValues([row[i] ?? []].flat()))),
  ];
  const header = [...columns.map(escapeHeader), ...encoded.map((i) => VALUES_PREFIX + columns[i])];
  const { stringify } = requirePackage<typeof CsvStringify>('csv-stringify/sync');
  return Buffer.from(stringify([header, ...rows.map(lineOf)], { quoted: true }));
}

export function checkLookupSize(name: string, { bytes = 0, rows = 0, columns = 0 }): void {
  if (bytes <= MAX_LOOKUP_BYTES && rows <= MAX_LOOKUP_ROWS && rows * columns <= MAX_LOOKUP_CELLS) return;
  const limits = `${formatBytes(MAX_LOOKUP_BYTES)}, ${plural(MAX_LOOKUP_ROWS, 'row')} or ${plural(MAX_LOOKUP_CELLS, 'cell')}`;
  throw new LogidxError('LIMIT_EXCEEDED', {
    message: `${name} is too large for a lookup, which cannot pass ${limits}.`,
    remedy: 'Keep only the rows and columns that you need, or ingest it and search it as events.',
  });
}

function textOf(bytes: Buffer, path: string): string {
  const mark = bytes.toString('hex', 0, 2);
  const encoding = mark === 'fffe' ? 'utf-16le' : mark === 'feff' ? 'utf-16be' : 'utf-8';
  try {
    const text = new TextDecoder(encoding, { fatal: true }).decode(bytes);
    if (!text.slice(0, 2).includes('\0')) return text;
  } catch {
    // Falls through to the error below.
  }
  throw unreadable(`${path} is neither UTF-8 nor UTF-16 with a byte-order mark.`, 'Save it as "CSV UTF-8".');
}

/** Blank rows are left out. */
function parseRows(text: string, delimiter: string, options: CsvParse.Options): string[][] {
  return requirePackage<typeof CsvParse>('csv-parse/sync').parse(text, {
    delimiter,
    record_delimiter: ['\r\n', '\n', '\r'],
    relax_column_count: true,
    relax_quotes: true,
    trim: true,
    skip_records_with_empty_values: true,
    skip_empty_lines: true,
    ...options,
  }) as string[][];
}

/** The separator that gives the most rows of one width, and then the widest. */
function layoutOf(text: string): Dialect {
  const plain = { delimiter: ',', titles: 0, width: 1, fitting: 0 };
  if (QUOTED_HEADER.test(text)) return plain;
  const layouts = DELIMITERS.flatMap((delimiter) => layoutWith(text, delimiter) ?? []);
  return layouts.sort((a, b) => b.fitting - a.fitting || b.width - a.width)[0] ?? plain;
}

function layoutWith(text: string, delimiter: string): Dialect | undefined {
  const rows = parseRows(text, delimiter, { to: SAMPLE_ROWS, skip_records_with_error: true });
  const widest = Math.max(...rows.map(filledLength));
  const widths = rows.map((row) => Math.min(row.length, widest));
  const fittingOf = (width: number): number => widths.filter((other) => other === width).length;
  const usual = widths.toSorted((a, b) => fittingOf(b) - fittingOf(a) || b - a)[0];
  const titles = rows.slice(0, MAX_TITLE_LINES).findIndex((row, i) => {
    if (widths[i] < Math.max(usual, 2) || filledLength(row) < 2) return false;
    if (i === 0) return row.filter(Boolean).length * 2 >= widths[i];
    // Split parentheses show one column of values such as "Mozilla (X11; Linux)", not a title above two columns.
    const areWhole = row.every((cell) => cell.includes('(') === cell.includes(')'));
    return usual > 1 && areWhole && isHeaderLike(row.slice(0, widths[i]));
  });
  return titles < 0 ? undefined : { delimiter, titles, width: widths[titles], fitting: fittingOf(widths[titles]) };
}

function filledLength(row: readonly string[]): number {
  return row.findLastIndex((cell) => cell !== '') + 1;
}

function encodeValues(values: readonly string[]): string {
  return values.map((value) => `$${value.split('$').join('$$')}$`).join(';');
}

function decodeValues(text: string): FieldValue | undefined {
  const values = Array.from(text.matchAll(ENCODED_VALUE), ([, value]) => value.split('$$').join('$'));
  return values.length > 1 ? values : values[0];
}

function unreadable(message: string, remedy: string): LogidxError {
  return new LogidxError('BAD_INPUT', { message, remedy });
}
