import { visibleName } from '../../../fields/event-fields.js';
import { type Arguments, BOOLEAN, COUNT, TEXT } from '../../parse/arguments.js';
import { requiring } from '../../rows/required-fields.js';
import { type Row, setField, textOf, trackRow } from '../../rows/row.js';
import type { CommandDefinition } from '../definition.js';
import { type Table, tablesIn } from './tables.js';

export const multikv: CommandDefinition = {
  name: 'multikv',
  syntax:
    'multikv [fields FIELD...] [filter TEXT...] [forceheader=N] [multitable=t] [noheader=f] [rmorig=t] [copyattrs=t]',
  summary:
    'Makes a row of each line of a table in _raw, such as ps, df, top or netstat prints, with a field for each column.',
  example: '* | multikv fields PID COMMAND filter java',
  parse(args) {
    const start = args.cursor.mark();
    const options = args.options({
      forceheader: COUNT,
      multitable: BOOLEAN,
      noheader: BOOLEAN,
      rmorig: BOOLEAN,
      copyattrs: BOOLEAN,
      conf: TEXT,
    });
    const { fields, filter } = parseLists(args);
    if (options.conf !== undefined)
      args.fail('multikv has no conf here.', start, 'Name the header line with forceheader, or use rex. ');
    const { rmorig = true, copyattrs = true } = options;
    const step = (row: Row, emit: (row: Row) => void): void => {
      const tables = tablesIn(textOf(row.get('_raw') ?? ''), options);
      for (const table of tables) {
        const names = fieldNames(table, fields);
        for (const line of table.rows) {
          if (filter.length > 0 && !filter.some((text) => line.text.includes(text))) continue;
          const made = trackRow(new Map(copyattrs ? row : [])).set('_raw', line.text);
          const cells = table.cellsOf(line);
          for (const [i, name] of names.entries()) if (name !== undefined) setField(made, name, cells[i]);
          emit(made);
        }
      }
      // An event with no table is not dropped, unless the filter is there to pick lines.
      if (!rmorig || (tables.length === 0 && filter.length === 0)) emit(row);
    };
    return {
      kind: 'streaming',
      requiredFields: (after) => requiring(['_raw'], after),
      start: () => ({ step, columns: () => undefined }),
    };
  },
};

function parseLists(args: Arguments): Record<'fields' | 'filter', string[]> {
  const lists = { fields: [] as string[], filter: [] as string[] };
  while (!args.atEnd()) {
    if (args.keyword('fields')) lists.fields.push(...args.someFields('filter'));
    else if (args.keyword('filter')) lists.filter.push(...args.someFields('fields'));
    else args.end();
  }
  return lists;
}

/** The field of each column, if it is wanted. A wanted column is matched in any case, and named as it was asked for. */
function fieldNames({ names }: Table, wanted: readonly string[]): (string | undefined)[] {
  const counts = new Map<string, number>();
  return names.map((written, i) => {
    // As in Splunk, a sign becomes "_" and leading ones are dropped, so `%CPU` is `CPU` and `Use%` is `Use_`.
    const clean = written.replace(/[^\p{L}\p{N}]/gu, '_').replace(/^_+/, '') || `Column_${i + 1}`;
    const count = (counts.get(clean) ?? 0) + 1;
    counts.set(clean, count);
    const name = count > 1 ? `${clean}_${count}` : clean;
    if (wanted.length === 0 || wanted.includes(name)) return visibleName(name);
    const spellings = [name, written].map((text) => text.toLowerCase());
    const asked = wanted.find((field) => spellings.includes(field.toLowerCase()));
    return asked && visibleName(asked);
  });
}
