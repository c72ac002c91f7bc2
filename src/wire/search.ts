/** How `search --server` and `ui --server` talk to a server: a JSON request, answered by lines of JSON. */

import { asBuffer } from '../base/bytes.js';
import type { ErrorBody } from '../base/errors.js';
import type { Frame, RowsFrame, Summary, TextFrame } from '../search/api.js';
import type { Columns } from '../spl/command.js';
import type { Value } from '../spl/rows/row.js';

export const SEARCH_PATH = '/logidx/v1/search';
export const ASK_PATH = '/logidx/v1/ask';

/** The most rows that a server gives in one page. */
export const MAX_PAGE_ROWS = 100_000;

/** A search is answered by frames and then `end`, and `ask` by any parts and then `answer`. A `fault` ends either. */
export type Line =
  | FrameLine
  | ({ readonly kind: 'end' } & Summary)
  | { readonly kind: 'part' | 'answer'; readonly value: unknown }
  | { readonly kind: 'fault'; readonly fault: ErrorBody };

/** A frame as JSON. Rows are lists of pairs, text is base64, and `isPassage` is `startsGroup`. */
export type FrameLine =
  | Exclude<Frame, RowsFrame | TextFrame>
  | {
      readonly kind: 'rows';
      readonly rows: [string, Value][][];
      readonly columns: Columns;
      readonly isPassage: boolean;
    }
  | { readonly kind: 'text'; readonly text: string };

export function encodeFrame(frame: Frame): FrameLine {
  if (frame.kind === 'text') return { kind: 'text', text: asBuffer(frame.text).toString('base64') };
  if (frame.kind !== 'rows') return frame;
  // JSON has no infinity.
  const finite = (value: Value): Value => (typeof value === 'number' && !Number.isFinite(value) ? `${value}` : value);
  const rows = frame.rows.map((row) => Array.from(row, ([name, value]): [string, Value] => [name, finite(value)]));
  return { kind: 'rows', rows, columns: frame.columns, isPassage: frame.startsGroup ?? false };
}

export function decodeFrame(line: FrameLine): Frame {
  if (line.kind === 'text') return { kind: 'text', text: Buffer.from(line.text, 'base64') };
  if (line.kind !== 'rows') return line;
  const rows = line.rows.map((row) => new Map(row));
  return { kind: 'rows', rows, columns: line.columns, startsGroup: line.isPassage };
}

/** Node's `readline` is no use here, because it also breaks at U+2028, which JSON may hold. */
export async function* linesOf(chunks: AsyncIterable<string>): AsyncGenerator<string> {
  let unended = '';
  for await (const chunk of chunks) {
    const lines = chunk.split('\n');
    lines[0] = unended + lines[0];
    unended = lines.pop() as string;
    yield* lines;
  }
  if (unended !== '') yield unended;
}
