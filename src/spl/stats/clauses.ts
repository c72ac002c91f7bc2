/** Parses the clauses that stats, chart and related commands share: the list of functions, and BY. */

import { type Arguments, BOOLEAN, COUNT, TEXT } from '../parse/arguments.js';
import { type Aggregation, parseAggregation } from './aggregation.js';

/** `partitions` has no effect. It is accepted so that searches written for Splunk run. */
export const STATS_OPTIONS = { allnum: BOOLEAN, dedup_splitvals: BOOLEAN, delim: TEXT, partitions: COUNT };

export interface ClauseRules {
  /** The words that end the list. */
  readonly until?: readonly string[];
  readonly isTimechart?: boolean;
  /** Reads one entry of the list. */
  readonly parse?: (args: Arguments) => Aggregation;
  /** Consumes a command-specific argument if one is next, and returns whether it did. */
  readonly takeOther?: () => boolean;
  /** Called after each BY field, to read any options that follow it. */
  readonly afterField?: (field: string) => void;
}

const OPTION = /[A-Za-z_][\w.]*\s*=/y;

export function parseAggregations(args: Arguments, rules: ClauseRules = {}): Aggregation[] {
  const { until = ['by'], parse = parseAggregation } = rules;
  const aggregations = new Map<string, Aggregation>();
  while (!args.atEnd() && !until.some((keyword) => args.sees(keyword))) {
    if (rules.takeOther?.()) continue;
    if (args.cursor.sees(OPTION)) args.end();
    const start = args.next();
    const aggregation = parse(args);
    const { name, text, definition, input } = aggregation;
    if (definition.isTimechartOnly && !rules.isTimechart)
      args.fail(`${definition.name} works only in timechart, whose bins give it a length of time.`, start);
    const key = input.kind === 'wildcard' ? `${text} AS ${name}` : name;
    const earlier = aggregations.get(key);
    if (earlier && earlier.text !== text)
      args.cursor.fail(
        `Both ${earlier.text} and ${text} are named "${name}".`,
        'Give one another name with AS.',
        start,
      );
    aggregations.set(key, aggregation);
  }
  if (aggregations.size === 0) args.fail('A function such as count or avg(FIELD) must stand here.');
  return [...aggregations.values()];
}

/** Reads the fields after BY. Returns an empty list if BY is not next. */
export function parseBy(args: Arguments, { until = [], takeOther, afterField }: ClauseRules = {}): string[] {
  if (!args.keyword('by')) return [];
  const fields = new Set<string>();
  while (!args.atEnd() && !until.some((keyword) => args.sees(keyword))) {
    if (takeOther?.()) continue;
    const field = groupField(args);
    fields.add(field);
    afterField?.(field);
  }
  if (fields.size === 0) args.fail('BY needs a field after it.');
  return [...fields];
}

export function groupField(args: Arguments): string {
  const start = args.next();
  const field = args.required('a field');
  if (field.includes('*')) args.fail('A field to group by cannot have a wildcard.', start);
  return field;
}

/** Fails if a result has the same name as a BY field, which it would overwrite. */
export function refuseClash(args: Arguments, aggregations: readonly Aggregation[], by: readonly string[]): void {
  const clash = aggregations.find(({ name }) => by.includes(name));
  if (!clash) return;
  args.cursor.fail(
    `"${clash.name}" is both the name of ${clash.text} and a field to group by.`,
    'Give the result another name with AS.',
  );
}
