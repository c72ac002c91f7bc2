import { compareText, formatCount } from '../../../base/text.js';
import { END_OF_YEAR_9999, isoTime, toMicros } from '../../../time/calendar.js';
import { strftime } from '../../../time/strftime.js';
import type { Zone } from '../../../time/zone.js';
import type { Aggregate, Environment } from '../../command.js';
import { TEXT } from '../../parse/arguments.js';
import { requiring } from '../../rows/required-fields.js';
import { numberOf, type Row, setField, textOf } from '../../rows/row.js';
import { parseBy } from '../../stats/clauses.js';
import { groupRow } from '../../stats/groups.js';
import type { CommandDefinition } from '../definition.js';
import { patternText, shapeOf } from './shape.js';
import { addCount, MAX_PATTERNS, OTHER, type ShapeCount, ShapeCounts } from './shape-counts.js';

const COLUMNS = ['pattern', 'count', 'first', 'last', 'example'];

export const patterns: CommandDefinition = {
  name: 'patterns',
  syntax: 'patterns [field=_raw] [BY FIELD...]',
  summary:
    'Groups events by their message, with <*> for what varies. Gives pattern, count, first, last and example, commonest first.',
  example: 'level>=warn | patterns BY sourcetype',
  parse(args) {
    const options = args.options({ field: TEXT });
    const by = parseBy(args);
    args.end();
    const { field = '_raw' } = options;
    const clash = by.find((name) => COLUMNS.includes(name));
    if (clash) args.fail(`patterns would write over the field "${clash}".`, undefined, 'Rename it first. ');
    return {
      kind: 'mergeable',
      view: 'table',
      requiredFields: () => requiring([field, '_time', ...by]),
      start: (environment) => startPatterns(field, by, environment),
    };
  },
};

function startPatterns(field: string, by: readonly string[], { zone, warn, memory }: Environment): Aggregate {
  const counts = new ShapeCounts(by, memory.account('patterns', 'Group by fields with fewer distinct values.'));
  const { groups } = counts;
  const rowOf = (values: readonly string[], [pattern, { count, first, last, example }]: [string, ShapeCount]): Row => {
    if (pattern === OTHER)
      warn(`There are over ${formatCount(MAX_PATTERNS)} patterns, so the rarest are counted together as ${OTHER}.`);
    const row = groupRow(by, values).set('pattern', pattern).set('count', count);
    setField(row, 'first', timeText(first, zone));
    setField(row, 'last', timeText(last, zone));
    return row.set('example', example);
  };
  return {
    add(row) {
      const value = row.get(field);
      const keys = groups.keysOf(row);
      if (value === undefined || keys === undefined) return;
      const text = textOf(value);
      const shape = shapeOf(text);
      const seconds = numberOf(row.get('_time'));
      for (const key of typeof keys === 'string' ? [keys] : keys) counts.add(key, shape, text, seconds);
    },
    state: () => groups.states,
    merge: (states) => groups.merge(states),
    finish() {
      counts.generalise();
      return groups.sorted().flatMap(({ values, state }) => commonestFirst(state).map((entry) => rowOf(values, entry)));
    },
    columns: () => [...by, ...COLUMNS],
  };
}

/** Merges the shapes that display as the same pattern, such as `<*>` and `<*> <*>`, and sorts them by count. */
function commonestFirst(shapes: ReadonlyMap<string, ShapeCount>): [string, ShapeCount][] {
  const byText = new Map<string, ShapeCount>();
  for (const [shape, counted] of shapes) {
    const known = byText.get(patternText(shape));
    if (known) addCount(known, counted);
    else byText.set(patternText(shape), counted);
  }
  return [...byText].sort((a, b) => b[1].count - a[1].count || compareText(a[0], b[0]));
}

/** Formats a time as ISO 8601 in the search's time zone. */
function timeText(seconds: number, zone: Zone): string | undefined {
  if (!(Math.abs(seconds) < END_OF_YEAR_9999)) return undefined;
  const micros = toMicros(seconds);
  return zone.offsetAt(seconds) === 0 ? isoTime(micros) : strftime('%Y-%m-%dT%H:%M:%S.%3N%:z', micros, zone);
}
