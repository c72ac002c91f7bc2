/** Reads a list of indicators as people keep them: with comments, blank lines, quotes and defanged addresses. */

import { LogidxError } from '../base/errors.js';
import { formatCount } from '../base/text.js';
import { splitCells } from '../formats/csv/cells.js';
import { foldCase, tokenize } from '../terms/tokenizer.js';

const MAX_TERM_LENGTH = 4096;

const COMMENT = /^\s*(?:#|\/\/|;)|\s(?:#|\/\/|;)(?:\s|$)|\s#/;
const DEFANGED: readonly (readonly [RegExp, string])[] = [
  [/ ?[[({](?:\.|dot)[\])}] ?|\\\./gi, '.'],
  [/[[({](?:@|at)[\])}]/gi, '@'],
  [/\[(:|:\/\/|\/)\]/g, '$1'],
  [/^h[xX*]{2}p(s?):/i, 'http$1:'],
  [/^fxp:/i, 'ftp:'],
];
/** The headings that spreadsheets and threat feeds give their column of indicators. */
const HEADING = /^(?:iocs?|indicators?|ips?|ip[ _]?address(?:es)?|domains?|urls?|hash(?:es)?|md5|sha1|sha256|terms?)$/i;
const SUBNET = /^\d+(?:\.\d+){3}\/(\d+)$/;

export interface TermsFile {
  readonly terms: string[];
  /** Says how the file was read, where that was a guess. */
  readonly warnings: string[];
}

export function parseTermsFile(text: string, name: string): TermsFile {
  const refuse = (message: string, remedy: string): never => {
    throw new LogidxError('BAD_INPUT', { message: `${name}${message}`, remedy });
  };
  if (text.includes('\0'))
    refuse(' is not a text file in UTF-8.', 'Save it as plain text, with one term on each line.');
  const warnings: string[] = [];
  const lines = text
    .split(/\r\n?|\n/)
    .map((line, i) => ({ text: line.slice(0, COMMENT.exec(line)?.index).trim(), number: i + 1 }))
    .filter((line) => tokenize(line.text).length > 0);
  const column = headedColumn(lines.map((line) => line.text));
  if (column) warnings.push(`${name}: the terms are taken from under the heading "${column.heading}".`);

  const terms = new Map<string, string>();
  for (const { text: line, number } of lines.slice(column ? column.row + 1 : 0)) {
    if (line.length > MAX_TERM_LENGTH)
      refuse(
        `, line ${number}, is over ${formatCount(MAX_TERM_LENGTH)} characters long.`,
        'Put one term on each line.',
      );
    const term = refanged(column ? column.cellOf(line) : unquoted(line));
    if (SUBNET.test(term))
      refuse(
        `, line ${number}: ${term} is a subnet, which is not a term.`,
        `Write it with a wildcard, as in 10.1.*, or search for it in a field: src=${term}.`,
      );
    if (!column && /\d\.\d+[,;\t]|[,;\t] ?\d+\.\d+\.\d/.test(term))
      refuse(
        `, line ${number}, has several columns.`,
        'Put one term on each line, or head the column of terms "indicator".',
      );
    if (tokenize(term).length > 0 && !terms.has(foldCase(term))) terms.set(foldCase(term), term);
  }
  if (terms.size === 0) refuse(' has no terms.', 'Put one address, id or word on each line.');
  return { terms: [...terms.values()], warnings };
}

interface Column {
  readonly row: number;
  readonly heading: string;
  cellOf(line: string): string;
}

/** How many rows are searched for headings, since a title may stand above them. */
const HEADING_ROWS = 5;

function headedColumn(lines: readonly string[]): Column | undefined {
  for (const [row, line] of lines.slice(0, HEADING_ROWS).entries()) {
    const delimiter = /[,;\t|]/.exec(line)?.[0] ?? '\n';
    const cells = splitCells(line, delimiter);
    const at = cells.findIndex((cell) => HEADING.test(cell));
    // In a list of one column, only the first line can be a heading. Lower down, "domain" is a term.
    const isHeading = at >= 0 && (cells.length > 1 || (row === 0 && lines.length > 1));
    if (isHeading) return { row, heading: cells[at], cellOf: (text) => splitCells(text, delimiter)[at] ?? '' };
  }
  return undefined;
}

function unquoted(line: string): string {
  const bare = line.replace(/^[-*•] +/, '').replace(/(?<![,;])[,;]+$/, '');
  return /^(["']).*\1$/.test(bare) ? bare.slice(1, -1).trim() : bare;
}

function refanged(term: string): string {
  return DEFANGED.reduce((text, [form, plain]) => text.replace(form, plain), term).replace(/^([\d.]+)\/32$/, '$1');
}
