/** Results in the shapes of Splunk's `output_mode`. Every value is a string, or an array of them. */

import { csvLines } from '../../base/csv.js';
import { timeOf } from '../../search/result.js';
import { rawOf } from '../../search/result-page.js';
import { textOf, type Value } from '../../spl/row.js';
import { anyFieldTest, expandFields } from '../../spl/wildcards.js';
import { strftime } from '../../time/strftime.js';
import { zoneNamed } from '../../time/zone.js';
import { JSON_TYPE } from '../exchange.js';
import type { PlainRow } from '../searching/searcher.js';
import type { Params } from './params.js';

export const OUTPUT_MODES = ['json', 'json_rows', 'json_cols', 'csv', 'raw'] as const;
export type OutputMode = (typeof OUTPUT_MODES)[number];

export interface Message {
  readonly type: 'INFO' | 'WARN' | 'ERROR' | 'FATAL';
  readonly text: string;
}

type Shown = string | readonly string[];

export class Formatter {
  readonly mode: OutputMode;
  /** The fields that were asked for. None is all. */
  private readonly patterns: string[];
  private readonly isWanted: (name: string) => boolean;

  constructor(params: Params) {
    this.mode = params.oneOf('output_mode', OUTPUT_MODES);
    this.patterns = [...params.all('f'), ...(params.text('field_list')?.split(',') ?? [])]
      .map((name) => name.trim())
      .filter(Boolean);
    this.isWanted = this.patterns.length > 0 ? anyFieldTest(this.patterns) : () => true;
  }

  get contentType(): string {
    return this.hasMessages ? JSON_TYPE : `text/${this.mode === 'csv' ? 'csv' : 'plain'}; charset=utf-8`;
  }

  /** Whether it has a place for anything but the results. */
  get hasMessages(): boolean {
    return this.mode.startsWith('json');
  }

  fieldsAmong(all: readonly string[]): readonly string[] {
    return this.patterns.length > 0 ? expandFields(this.patterns, all) : all;
  }

  object(row: PlainRow): string {
    return JSON.stringify(
      Object.fromEntries(
        row.filter(([name]) => this.isWanted(name)).map(([name, value]) => [name, shown(name, value)]),
      ),
    );
  }

  /** For CSV and raw text. */
  lines(rows: readonly PlainRow[], fields: readonly string[]): string {
    if (this.mode === 'raw') return rows.map((row) => `${rawOf(new Map(row))}\n`).join('');
    return csvLines(rows.map((row) => cellsOf(row, fields).map((cell) => textOf(cell ?? ''))));
  }

  header(fields: readonly string[]): string {
    return this.mode === 'csv' && fields.length > 0 ? csvLines([fields]) : '';
  }

  /** A whole reply, piece by piece. */
  *document(
    pages: Iterable<readonly PlainRow[]>,
    all: readonly string[],
    offset: number,
    messages: readonly Message[],
  ): Generator<string> {
    const fields = this.fieldsAmong(all);
    if (!this.hasMessages) {
      yield this.header(fields);
      for (const rows of pages) yield this.lines(rows, fields);
      return;
    }
    const named = this.mode === 'json' ? fields.map((name) => ({ name })) : fields;
    yield JSON.stringify({ preview: false, init_offset: offset, messages, fields: named }).slice(0, -1);
    if (this.mode === 'json_cols') return yield* columnsOf(pages, fields);
    yield this.mode === 'json' ? ',"results":[' : ',"rows":[';
    let separator = '';
    for (const rows of pages) {
      yield separator +
        rows.map((row) => (this.mode === 'json' ? this.object(row) : JSON.stringify(cellsOf(row, fields)))).join();
      separator = ',';
    }
    yield this.mode === 'json' ? '],"highlighted":{}}\n' : ']}\n';
  }
}

function* columnsOf(pages: Iterable<readonly PlainRow[]>, fields: readonly string[]): Generator<string> {
  const columns = fields.map((): string[] => []);
  for (const rows of pages) {
    const cells = rows.map((row) => cellsOf(row, fields));
    for (const [i, parts] of columns.entries()) parts.push(JSON.stringify(cells.map((row) => row[i])).slice(1, -1));
    // Gives the event loop its turn.
    yield '';
  }
  yield ',"columns":[';
  for (const [i, parts] of columns.entries()) yield `${i > 0 ? ',' : ''}[${parts.join()}]`;
  yield ']}\n';
}

function cellsOf(row: PlainRow, fields: readonly string[]): (Shown | null)[] {
  const values = new Map(row);
  return fields.map((name) => (values.has(name) ? shown(name, values.get(name) as Value) : null));
}

function shown(name: string, value: Value): Shown {
  const micros = name === '_time' ? timeOf(value) : undefined;
  if (micros === undefined) return typeof value === 'number' ? String(value) : value;
  return strftime(`%Y-%m-%dT%H:%M:%S.%${micros % 1000 === 0 ? 3 : 6}N%:z`, micros, zoneNamed(undefined));
}
