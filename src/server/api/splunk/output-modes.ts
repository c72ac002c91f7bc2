/** Formats results for each of Splunk's `output_mode`s. Every value is a string, or an array of strings. */

import { csvHeader, csvRowWriter } from '../../../base/csv.js';
import { type CellPlacer, cellPlacer, joinCells } from '../../../base/sparse-rows.js';
import { formatBytes, formatCount } from '../../../base/text.js';
import { timeOf } from '../../../search/results/result.js';
import { rawOf } from '../../../search/results/result-page.js';
import { type Row, textOf, type Value } from '../../../spl/rows/row.js';
import { anyFieldTest, expandFields } from '../../../spl/rows/wildcards.js';
import { strftime } from '../../../time/strftime.js';
import { zoneNamed } from '../../../time/zone.js';
import { HttpError } from '../../http-error.js';
import { MAX_COLUMNS, MAX_COLUMNS_BYTES } from '../../limits.js';
import { JSON_TYPE } from '../../request-reply.js';
import type { Params } from './params.js';
import { element, type Message, messagesXml, XML_DECLARATION, XML_TYPE, xmlText } from './xml.js';

const OUTPUT_MODES = ['xml', 'json', 'json_rows', 'json_cols', 'csv', 'raw'] as const;
export type OutputMode = (typeof OUTPUT_MODES)[number];

export interface ResultMetadata {
  readonly messages: readonly Message[];
  /** Whether the search is still running. */
  readonly isPreview?: boolean;
}

type Pages = Iterable<readonly Row[]>;
type FormattedValue = string | readonly string[];

/** A reply is formatted in chunks of about this many cells, because each chunk blocks the event loop. */
const CHUNK_CELLS = 20_000;
const NULL_CELL = ',null';
const LOCAL_ZONE = zoneNamed(undefined);

export class Formatter {
  readonly mode: OutputMode;
  /** The fields that were asked for, which may have wildcards. Empty means all fields. */
  private readonly patterns: string[];
  private readonly timeFormat: string | undefined;
  private readonly isWanted: (name: string) => boolean;

  constructor(params: Params) {
    this.mode = params.oneOf('output_mode', OUTPUT_MODES);
    this.timeFormat = params.timeFormat('output_time_format');
    this.patterns = params.fieldList();
    this.isWanted = this.patterns.length > 0 ? anyFieldTest(this.patterns) : () => true;
  }

  get contentType(): string {
    if (this.mode === 'xml') return XML_TYPE;
    return this.hasMessages ? JSON_TYPE : `text/${this.mode === 'csv' ? 'csv' : 'plain'}; charset=utf-8`;
  }

  /** Whether the format can carry messages as well as results. */
  get hasMessages(): boolean {
    return this.mode !== 'csv' && this.mode !== 'raw';
  }

  fieldsAmong(all: readonly string[]): readonly string[] {
    const { patterns } = this;
    const fields = patterns.length > 0 ? expandFields(patterns, all) : all;
    const among = patterns.some((pattern) => pattern.includes('*')) ? all : fields;
    if (among.length <= MAX_COLUMNS || !this.isTable) return fields;
    throw new HttpError(
      400,
      `The results have more than ${formatCount(MAX_COLUMNS)} different fields, too many for a table.`,
      'Use output_mode=json, or name the fields with "| table".',
    );
  }

  object(row: Row): string {
    return JSON.stringify(Object.fromEntries(this.wantedFields(row)));
  }

  /** Formats rows as CSV or as raw text. */
  *lines(pages: Pages, fields: readonly string[]): Generator<string> {
    const lineOf =
      this.mode === 'raw'
        ? (row: Row): string => `${rawOf(row)}\n`
        : csvRowWriter(fields, (name, value: Value) => textOf(this.formatValue(name, value)));
    for (const rows of this.chunks(pages, fields)) yield rows.map(lineOf).join('');
  }

  header(fields: readonly string[]): string {
    return this.mode === 'csv' && fields.length > 0 ? csvHeader(fields) : '';
  }

  /** Formats a whole reply, a chunk at a time. */
  *document(
    pages: Pages,
    all: readonly string[],
    offset: number,
    count: number,
    metadata: ResultMetadata,
  ): Generator<string> {
    const { messages, isPreview: preview = false } = metadata;
    const fields = this.fieldsAmong(all);
    if (!this.hasMessages) {
      yield this.header(fields);
      return yield* this.lines(pages, fields);
    }
    if (this.mode === 'xml') return yield* this.xmlDocument(pages, fields, offset, metadata);
    const named = this.mode === 'json' ? fields.map((name) => ({ name })) : fields;
    // Splunk counts a page's rows in `post_process_count`, and some clients page until that is 0.
    const head = JSON.stringify({
      preview,
      init_offset: offset,
      post_process_count: count,
      messages,
      fields: named,
    }).slice(0, -1);
    const cellsOf = cellPlacer(fields, (name, value: Value) => JSON.stringify(this.formatValue(name, value)));
    if (this.mode === 'json_cols') return yield* columnsOf(head, this.chunks(pages, fields), fields, cellsOf);
    const jsonOf = (row: Row): string =>
      this.mode === 'json' ? this.object(row) : `[${joinCells(cellsOf(row), fields.length, 'null')}]`;
    yield head + (this.mode === 'json' ? ',"results":[' : ',"rows":[');
    let separator = '';
    for (const rows of this.chunks(pages, fields)) {
      yield separator + rows.map(jsonOf).join();
      separator = ',';
    }
    yield this.mode === 'json' ? '],"highlighted":{}}\n' : ']}\n';
  }

  /** Whether every row has a cell for each field. */
  private get isTable(): boolean {
    return this.mode === 'csv' || this.mode === 'json_rows' || this.mode === 'json_cols';
  }

  private *xmlDocument(
    pages: Pages,
    fields: readonly string[],
    offset: number,
    { messages, isPreview }: ResultMetadata,
  ): Generator<string> {
    const order = element('fieldOrder', fields.map((name) => element('field', xmlText(name))).join(''));
    yield `${XML_DECLARATION}<results preview="${isPreview ? 1 : 0}">\n${element('meta', order)}\n`;
    if (messages.length > 0) yield `${messagesXml(messages)}\n`;
    let next = offset;
    for (const rows of this.chunks(pages, fields)) yield rows.map((row) => this.xmlResult(row, next++)).join('');
    yield '</results>\n';
  }

  private xmlResult(row: Row, offset: number): string {
    const fields = this.wantedFields(row).map(([name, value]) => fieldXml(name, value));
    return `${element('result', fields.join(''), { offset })}\n`;
  }

  private wantedFields(row: Row): [string, FormattedValue][] {
    return [...row]
      .filter(([name]) => this.isWanted(name))
      .map(([name, value]) => [name, this.formatValue(name, value)]);
  }

  private formatValue(name: string, value: Value): FormattedValue {
    const micros = name === '_time' ? timeOf(value) : undefined;
    if (micros !== undefined)
      return this.timeFormat ? strftime(this.timeFormat, micros, LOCAL_ZONE) : splunkTime(micros);
    return typeof value === 'number' ? String(value) : value;
  }

  private *chunks(pages: Pages, fields: readonly string[]): Pages {
    const size = Math.ceil(CHUNK_CELLS / (this.isTable ? fields.length || 1 : 1));
    for (const rows of pages) for (let at = 0; at < rows.length; at += size) yield rows.slice(at, at + size);
  }
}

function* columnsOf(
  head: string,
  pages: Pages,
  fields: readonly string[],
  cellsOf: CellPlacer<Value, string>,
): Generator<string> {
  // Each cell is kept with the commas and nulls that come before it.
  const columns = fields.map(() => ({ parts: [] as string[], count: 0 }));
  let count = 0;
  let bytes = 0;
  for (const rows of pages) {
    const added = new Map<number, string[]>();
    for (const row of rows) {
      const cells = cellsOf(row);
      for (const [i, cell] of cells) {
        const texts = added.get(i) ?? [];
        texts.push(NULL_CELL.repeat(count - columns[i].count), `,${cell}`);
        added.set(i, texts);
        columns[i].count = count + 1;
        bytes += cell.length + 1;
      }
      bytes += (fields.length - cells.length) * NULL_CELL.length;
      count++;
    }
    for (const [i, texts] of added) columns[i].parts.push(texts.join(''));
    if (bytes > MAX_COLUMNS_BYTES)
      throw new HttpError(
        400,
        `A reply in json_cols can have ${formatBytes(MAX_COLUMNS_BYTES)}.`,
        'Use json_rows, or ask for fewer results at a time.',
      );
    // Writing an empty chunk yields to the event loop.
    yield '';
  }
  yield `${head},"columns":[`;
  for (const [i, column] of columns.entries()) {
    const cells = column.parts.join('') + NULL_CELL.repeat(count - column.count);
    yield `${i > 0 ? ',' : ''}[${cells.slice(1)}]`;
  }
  yield ']}\n';
}

function fieldXml(name: string, value: FormattedValue): string {
  const valueXml = (text: string): string =>
    name === '_raw'
      ? element('v', xmlText(text), { 'xml:space': 'preserve', trunc: 0 })
      : element('value', element('text', xmlText(text)));
  return element('field', [value].flat().map(valueXml).join(''), { k: name });
}

export function splunkTime(micros: number): string {
  return strftime(`%Y-%m-%dT%H:%M:%S.%${micros % 1000 === 0 ? 3 : 6}N%:z`, micros, LOCAL_ZONE);
}
