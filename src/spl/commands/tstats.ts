import { QueryCursor, quote } from '../../match/cursor.js';
import type { Environment, Output, SearchClause } from '../command.js';
import { ALL_TIME } from '../context.js';
import { type Arguments, BOOLEAN, COUNT, TEXT } from '../parse/arguments.js';
import { type Aggregation, fieldsOf } from '../stats/aggregation.js';
import { groupField, parseAggregations, refuseClash } from '../stats/clauses.js';
import { microsOf, TIME_SPAN } from '../stats/span.js';
import { TimeAxis } from '../stats/time-axis.js';
import type { CommandDefinition } from './definition.js';

const BY = /(?:by|groupby)(?=[\s"]|$)/iy;
const AFTER_COMPARISON = /[=<>]\s*$/;
const TOKEN = /(?:\\.|[^\s"()[\]|])+|[^"]/y;

/** Only the first four are read. The others tune Splunk's summaries, and are accepted but have no effect. */
const OPTIONS = {
  span: TIME_SPAN,
  fillnull_value: TEXT,
  prestats: BOOLEAN,
  append: BOOLEAN,
  summariesonly: BOOLEAN,
  allow_old_summaries: BOOLEAN,
  include_reduced_buckets: BOOLEAN,
  local: BOOLEAN,
  chunk_size: COUNT,
};

export const tstats: CommandDefinition = {
  name: 'tstats',
  syntax: 'tstats [fillnull_value=] FUNCTION(FIELD) [AS NAME]... [WHERE CLAUSE] [BY FIELD... [_time span=1h]]',
  summary: 'Gives what a search for the clause, followed by stats, would give. Any field can be used.',
  example: '| tstats count WHERE index=main BY sourcetype _time span=1h',
  parse(args) {
    const options = args.options(OPTIONS);
    const { cursor } = args;
    const start = args.next();
    const aggregations = parseAggregations(args, { until: ['from', 'where', 'by', 'groupby'] });
    if (args.sees('from'))
      cursor.fail(
        'tstats has no FROM here.',
        'Leave out FROM, and pick the events with WHERE, as in "WHERE sourcetype=syslog".',
      );
    const where = parseWhere(args);
    const by = new Set<string>();
    if (args.keyword('by') || args.keyword('groupby')) {
      do by.add(groupField(args));
      while (!args.atEnd());
    }
    args.end();
    refuseClash(args, aggregations, [...by]);
    if (options.prestats || options.append)
      cursor.fail(
        'tstats has no prestats or append here.',
        'Search for the events, and pipe them to stats or timechart.',
        start,
      );
    if ([...by, ...aggregations.flatMap(fieldsOf)].some((field) => /^prefix\(/i.test(field)))
      cursor.fail('tstats has no PREFIX() here.', 'Name the field itself: it need not be indexed.', start);

    const stats = statsText(aggregations, [...by], options.fillnull_value);
    return {
      kind: 'generating',
      view: 'table',
      start(environment) {
        let output: Output | undefined;
        return {
          async *run() {
            const span = by.has('_time') && (options.span?.text ?? (await automaticSpan(where, environment)));
            output = search(where, span ? `bin _time span=${span} | ${stats}` : stats, environment);
            yield* output;
          },
          columns: () => output?.columns(),
        };
      },
    };
  },
};

/** Reads the WHERE clause. The clause parser would take BY for a term, so it gets only the text before BY. */
function parseWhere(args: Arguments): SearchClause {
  const { cursor } = args;
  if (!args.keyword('where')) return args.grammar.searchClause(new QueryCursor(''));
  const start = cursor.mark();
  let [depth, token] = [0, ''];
  while (cursor.peek() !== '') {
    if (depth === 0 && (cursor.atCommandEnd() || (cursor.sees(BY) && !AFTER_COMPARISON.test(token)))) break;
    token = cursor.quoted() === undefined ? (cursor.match(TOKEN) as RegExpExecArray)[0] : '"';
    if (token === '(' || token === '[') depth++;
    if (depth > 0 && (token === ')' || token === ']')) depth--;
  }
  const clause = new QueryCursor(cursor.text.slice(0, cursor.position));
  clause.position = start;
  const where = args.grammar.searchClause(clause);
  args.subsearches.push(...where.subsearches);
  return where;
}

function statsText(aggregations: readonly Aggregation[], by: readonly string[], filler: string | undefined): string {
  const stats = `stats ${aggregations.map(({ source, name }) => `${source} AS ${quote(name)}`).join(' ')}`;
  if (by.length === 0) return stats;
  const fields = by.map(quote).join(' ');
  const fill = filler === undefined ? '' : `fillnull value=${quote(filler)} ${fields} | `;
  return `${fill}${stats} BY ${fields}`;
}

function search(where: SearchClause, commands: string, environment: Environment): Output {
  return environment.run({ filter: where, steps: environment.parse(`* | ${commands}`).steps });
}

/** The span that timechart would choose for the time range of the matching events. */
async function automaticSpan(where: SearchClause, environment: Environment): Promise<string> {
  const axis = new TimeAxis({}, environment.zone, ALL_TIME);
  for await (const [row] of search(where, 'stats min(_time) max(_time)', environment))
    for (const time of row.values()) axis.cover(microsOf(time) ?? 0);
  return axis.span.text;
}
