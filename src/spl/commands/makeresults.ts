import type * as Csv from 'csv-parse/sync';
import { reasonOf } from '../../base/errors.js';
import { requirePackage } from '../../base/package.js';
import { thisMachine } from '../../fields/computed-fields.js';
import { jsonFields } from '../../formats/json/fields.js';
import { MICROS_PER_SECOND } from '../../time/calendar.js';
import type { Columns } from '../command.js';
import { type Arguments, BOOLEAN, COUNT, oneOf, TEXT } from '../parse/arguments.js';
import type { Row, Value } from '../rows/row.js';
import { PAGE_ROWS } from '../runtime/run.js';
import type { CommandDefinition } from './definition.js';

interface Table {
  readonly columns: Columns;
  readonly length: number;
  row(i: number): Row;
}

export const makeresults: CommandDefinition = {
  name: 'makeresults',
  syntax: 'makeresults [count=N] [annotate=BOOL] [format=csv|json data="TEXT"]',
  summary: 'Makes rows without reading any events: N that hold only _time, or those of a CSV table or a JSON array.',
  example: '| makeresults count=3 | streamstats count',
  parse(args) {
    const start = args.cursor.mark();
    const options = args.options({
      count: COUNT,
      annotate: BOOLEAN,
      format: oneOf('csv', 'json'),
      data: TEXT,
      splunk_server: TEXT,
    });
    const count = args.count() ?? options.count;
    args.end();
    const { format, data, annotate } = options;
    if ((format === undefined) !== (data === undefined)) args.fail('format and data must be given together.', start);
    if (data !== undefined && count !== undefined) args.fail('count cannot be given together with data.', start);

    const time = Math.floor(args.context.now / MICROS_PER_SECOND);
    const table =
      data === undefined
        ? plainTable(count ?? 1, time, annotate ?? false)
        : format === 'csv'
          ? csvTable(data, args, start)
          : jsonTable(data, time, args, start);
    return {
      kind: 'generating',
      view: 'table',
      start: (environment) => ({
        columns: () => table.columns,
        async *run() {
          for (let first = 0; first < table.length; first += PAGE_ROWS) {
            yield Array.from({ length: Math.min(PAGE_ROWS, table.length - first) }, (_, i) => table.row(first + i));
            await environment.pause();
          }
        },
      }),
    };
  },
};

function plainTable(length: number, time: number, annotate: boolean): Table {
  const row: Row = new Map([['_time', time]]);
  if (annotate) row.set('splunk_server', thisMachine());
  return { columns: [...row.keys()], length, row: () => new Map(row) };
}

function csvTable(data: string, args: Arguments, start: number): Table {
  const { parse } = requirePackage<typeof Csv>('csv-parse/sync');
  let lines: string[][];
  try {
    lines = parse(data, {
      record_delimiter: ['\r\n', '\n'],
      relax_column_count_less: true,
      relax_quotes: true,
      skip_empty_lines: true,
      trim: true,
    });
  } catch (error) {
    args.fail(`The data is not CSV. ${reasonOf(error)}.`, start);
  }
  const [columns = [], ...rows] = lines;
  return {
    columns: [...new Set(columns)],
    length: rows.length,
    row: (i) => new Map(rows[i].flatMap((cell, column) => (cell === '' ? [] : [[columns[column], cell]]))),
  };
}

function jsonTable(data: string, time: number, args: Arguments, start: number): Table {
  let items: unknown;
  try {
    items = JSON.parse(data);
  } catch (error) {
    args.fail(`The data is not JSON. ${reasonOf(error)}.`, start);
  }
  const texts = Array.isArray(items) ? itemTexts(data) : [];
  if (!Array.isArray(items) || texts.length !== items.length || texts.some((text) => text[0] !== '{'))
    args.fail('The data must be a JSON array of objects.', start);
  return {
    columns: undefined,
    length: texts.length,
    row: (i) => new Map<string, Value>([['_time', time], ['_raw', texts[i]], ...jsonFields(texts[i])]),
  };
}

/** Returns the original text of each object or array in a valid JSON array. `JSON.parse` would round long ids. */
function itemTexts(array: string): string[] {
  const texts: string[] = [];
  let depth = 0;
  let open = 0;
  for (const { 0: token, index } of array.matchAll(/"[^"\\]*(?:\\.[^"\\]*)*"|[[\]{}]/g)) {
    if ('[{'.includes(token) && ++depth === 2) open = index;
    if (']}'.includes(token) && --depth === 1) texts.push(array.slice(open, index + 1));
  }
  return texts;
}
