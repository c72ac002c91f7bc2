/**
 * Cuts the lines of a table, as programs such as ps and df print one, into cells.
 *
 * Neither spaces nor positions are enough alone: a cell may be empty or hold spaces, and a wide value pushes the rest
 * of its line to the right. So a line is cut by position if it lines up with the header, and else word by word.
 */

/** A stretch of a line. */
export interface Word {
  readonly start: number;
  readonly end: number;
}

export interface Line {
  readonly text: string;
  readonly words: readonly Word[];
}

/** The columns are judged from this many rows. */
const SAMPLE_ROWS = 200;
/** Joining compares each heading with each word, so a header of more words than this has a column for each. */
const MAX_JOINED_WORDS = 100;

export function lineOf(text: string): Line {
  const words = Array.from(text.matchAll(/\S+/g), ({ 0: word, index }) => ({ start: index, end: index + word.length }));
  return { text, words };
}

export const textAt = ({ text }: Line, { start, end }: Word): string => text.slice(start, end);

export const isAligned = (a: Word, b: Word): boolean => a.start === b.start || a.end === b.end;

const overlap = (a: Word, b: Word): number => Math.min(a.end, b.end) - Math.max(a.start, b.start);

/** The header's stretch for each column. A name may be several words, as "Mounted on" is. */
export function columnsOf(header: Line, rows: readonly Line[]): Word[] {
  const sample = rows.slice(0, SAMPLE_ROWS);
  const { words } = header;
  // The rows of `free` start with a label that has no heading.
  const label = sample.every((row) => row.words[0].end < words[0].start) ? [{ start: 0, end: 0 }] : [];
  const separate = [...label, ...words];
  if (words.length > MAX_JOINED_WORDS || sample.every((row) => row.words.length === separate.length)) return separate;

  const joined = [...label, ...joinedNames(words, sample)];
  if (sample.some((row) => row.words.length < separate.length)) return joined;
  // With a word for every heading, names are joined only in a padded table that then lines up.
  const isPadded = words.filter((word, i) => word.start - words[i - 1]?.end > 1).length * 2 >= words.length;
  return isPadded && sample.every((row) => linesUp(cellsByPosition(row, joined), joined)) ? joined : separate;
}

/** Joins the words of a header that are one space apart, where the rows do not have a cell for each. */
function joinedNames(words: readonly Word[], rows: readonly Line[]): Word[] {
  const rowsWith = (test: (word: Word) => boolean): number => rows.filter((row) => row.words.some(test)).length;
  const isClose = (i: number): boolean => words[i - 1]?.end === words[i]?.start - 1;
  const hasCells = ({ start, end }: Word): boolean =>
    rowsWith((it) => it.start >= start && it.start < end) * 2 >= rows.length;
  // The cells under "Local Address:Port" in ss start under its second word.
  const leadsNext = (i: number): boolean => isClose(i + 1) && !hasCells(words[i]) && hasCells(words[i + 1]);
  const names: Word[] = [];
  let joinedWords = 0;
  for (const [i, word] of words.entries()) {
    // An empty column can follow such a name closely, as "Process" does there.
    const isEmptyColumn = joinedWords > 1 && rowsWith((it) => overlap(it, word) > 0) === 0;
    const continues = isClose(i) && (leadsNext(i - 1) || !(hasCells(word) || leadsNext(i) || isEmptyColumn));
    names.push(continues ? { start: (names.pop() as Word).start, end: word.end } : word);
    joinedWords = continues ? joinedWords + 1 : 1;
  }
  return names;
}

export function cellsOf(row: Line, columns: readonly Word[]): (string | undefined)[] {
  const placed = cellsByPosition(row, columns);
  const cells =
    row.words.length < columns.length || linesUp(placed, columns) ? placed : cellsInOrder(row, columns.length);
  return cells.map((cell) => cell && textAt(row, cell));
}

/** The last cell takes the rest of the line, as a command does with its arguments. */
export function cellsInOrder({ words }: Line, count: number): Word[] {
  const { end } = words[words.length - 1];
  return words.slice(0, count).map((word, i) => (i === count - 1 ? { start: word.start, end } : word));
}

function cellsByPosition({ words }: Line, columns: readonly Word[]): (Word | undefined)[] {
  const cells = new Array<Word | undefined>(columns.length).fill(undefined);
  let at = 0;
  for (const [i, word] of words.entries()) {
    const followsClosely = words[i - 1]?.end === word.start - 1;
    for (; at + 1 < columns.length; at++) {
      const [here, next] = [overlap(word, columns[at]), overlap(word, columns[at + 1])];
      // A word that is under no heading continues the cell that it follows, or else belongs to the nearest.
      const continues = followsClosely && cells[at] !== undefined && word.end <= columns[at + 1].start;
      if (continues || (word.start < columns[at + 1].start && next <= here)) break;
    }
    cells[at] = { start: cells[at]?.start ?? word.start, end: word.end };
  }
  return cells;
}

function linesUp(cells: readonly (Word | undefined)[], columns: readonly Word[]): boolean {
  const last = columns.length - 1;
  // The last cell of a full row may be indented, as in a tree of processes.
  const isFull = cells.every(Boolean);
  const fits = (cell: Word, i: number): boolean =>
    isAligned(cell, columns[i]) || (isFull && i === last && cell.start > columns[i].start);
  const isBlank = (i: number): boolean =>
    [cells[i - 1], cells[i + 1]].every((it) => !it || overlap(it, columns[i]) <= 0);
  return cells.every((cell, i) => (cell ? fits(cell, i) : isBlank(i)));
}
