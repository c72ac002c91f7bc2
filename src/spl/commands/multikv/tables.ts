/** Finds the tables in an event's text, among the titles and summaries that programs such as top print with them. */

import { cellsInOrder, cellsOf, columnsOf, isAligned, type Line, lineOf, textAt } from './cells.js';

export interface TableOptions {
  /** The header's number among the lines that are not blank, from 1. */
  readonly forceheader?: number;
  readonly multitable?: boolean;
  readonly noheader?: boolean;
}

export interface Table {
  /** As the header has them. A column with no heading has an empty name. */
  readonly names: readonly string[];
  readonly rows: readonly Line[];
  cellsOf(row: Line): readonly (string | undefined)[];
}

interface Section {
  readonly header: Line;
  readonly rows: Line[];
}

const NUMBER = /(?:^|\s)[-+]?\d[\d.,:]*[%A-Za-z]?(?=\s|$)/;
/** A line that only underlines a header. */
const RULE = /^[\s+|=-]*(?:---|===)[\s+|=-]*$/;
const ROWS_COMPARED = 3;
const GOOD_FIT = 0.75;
/** A line that only has as many words as the header gets this, since a title can have that by chance. */
const FAIR_FIT = 0.6;

export function tablesIn(text: string, { forceheader, multitable = true, noheader }: TableOptions): Table[] {
  const blocks = text.split(/\n\s*\n/).map((block) =>
    block
      .split(/\r?\n/)
      .map((line) => line.trimEnd())
      .filter(Boolean)
      .map(lineOf),
  );
  const header = forceheader ? blocks.flat().at(forceheader - 1) : undefined;
  const paragraphs = blocks.map((lines) => lines.filter((line) => line === header || !RULE.test(line.text)));
  if (noheader) return headless(paragraphs.flat());
  if (forceheader && !header) return [];
  const sections = sectionsIn(multitable ? paragraphs : [paragraphs.flat()], header, multitable);
  return sections.map(tableOf);
}

function headless(rows: readonly Line[]): Table[] {
  if (rows.length === 0) return [];
  const count = rows[0].words.length;
  const names = new Array<string>(count).fill('');
  return [{ names, rows, cellsOf: (row) => cellsInOrder(row, count).map((cell) => textAt(row, cell)) }];
}

function tableOf({ header, rows }: Section): Table {
  const tabbed = (line: Line): (string | undefined)[] => line.text.split('\t').map((cell) => cell.trim() || undefined);
  const names = tabbed(header);
  if (
    names.length > 1 &&
    names.every(Boolean) &&
    rows.every((row) => tabbed(row).length <= names.length && row.text.includes('\t'))
  )
    return { names: names as string[], rows, cellsOf: tabbed };
  const columns = columnsOf(header, rows);
  return { names: columns.map((column) => textAt(header, column)), rows, cellsOf: (row) => cellsOf(row, columns) };
}

function sectionsIn(paragraphs: readonly Line[][], forced: Line | undefined, multitable: boolean): Section[] {
  const sections: Section[] = [];
  for (const lines of paragraphs) {
    const last = sections.at(-1);
    // After a blank line, the table goes on only if the next line is shaped as its rows are.
    let open = last && lines.length > 0 && isLikeRow(lines[0], last) ? last : undefined;
    for (const [i, line] of lines.entries()) {
      if (forced && sections.length === 0 && line !== forced) continue;
      if (open && isSameLine(line, open.header)) continue;
      const isHeading = (!open || (multitable && endsTable(line, open))) && isHeaderLike(line) && i + 1 < lines.length;
      if (line === forced || (isHeading && !isTitle(line, lines.slice(i + 1, i + 2 + ROWS_COMPARED)))) {
        open = { header: line, rows: [] };
        sections.push(open);
      } else if (isHeading) open = undefined;
      else open?.rows.push(line);
    }
  }
  return sections;
}

const isHeaderLike = ({ text }: Line): boolean => !NUMBER.test(text);

const isSameLine = (a: Line, b: Line): boolean =>
  a.words.length === b.words.length && a.words.every((word, i) => textAt(a, word) === textAt(b, b.words[i]));

function isLikeRow(line: Line, { header, rows }: Section): boolean {
  const last = rows.at(-1);
  if (!last) return true;
  if (isHeaderLike(line) !== isHeaderLike(last)) return false;
  return fitOf(header, line) >= FAIR_FIT;
}

/** A line with no number, after rows with some, starts another table unless it fits this one. */
function endsTable(line: Line, { header, rows }: Section): boolean {
  const last = rows.at(-1);
  return (
    last !== undefined &&
    !isHeaderLike(last) &&
    line.words.length !== last.words.length &&
    fitOf(header, line) < GOOD_FIT
  );
}

/** A title, such as netstat's "Active Internet connections", is above a header that suits the rows better. */
function isTitle(line: Line, [next, ...rows]: readonly Line[]): boolean {
  if (!isHeaderLike(next) || rows.length === 0 || (line.text.includes('\t') && next.text.includes('\t'))) return false;
  if ([next, ...rows].every(({ words }) => words.length === line.words.length)) return false;
  const suits = (header: Line): number => rows.reduce((sum, row) => sum + fitOf(header, row), 0);
  return fitOf(line, next) < GOOD_FIT && suits(next) > suits(line);
}

/** From 0 to 1: the share of a header's words that the row has a word in line with. */
function fitOf(header: Line, row: Line): number {
  let [aligned, at] = [0, 0];
  for (const heading of header.words) {
    while (at < row.words.length - 1 && row.words[at].start < heading.start && row.words[at].end < heading.end) at++;
    if (isAligned(heading, row.words[at])) aligned++;
  }
  return Math.max(aligned / header.words.length, header.words.length === row.words.length ? FAIR_FIT : 0);
}
