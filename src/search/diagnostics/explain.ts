/** Says in plain words how a search would run. It reads no bucket. */

import { plural } from '../../base/text.js';
import { hasOlderTerms } from '../../bucket/bucket.js';
import { DEFAULT_FIELD_NAMES } from '../../fields/event-fields.js';
import { type Clause, clauseText, conjuncts, testsOf } from '../../match/clause.js';
import { subnetTest } from '../../match/value-match.js';
import type { Pipeline, Step } from '../../spl/command.js';
import type { TimeRange } from '../../spl/context.js';
import { requiresAll } from '../../spl/rows/required-fields.js';
import { requiredFieldsOf } from '../../spl/runtime/run.js';
import { withTopRows } from '../../spl/runtime/top-rows.js';
import { alike, bucketCountOf, sumOf } from '../../store/catalog/entry.js';
import { entryOf } from '../../store/catalog/snapshot.js';
import { isoTime } from '../../time/calendar.js';
import { planSearch, splitSteps } from '../planner.js';
import { pruningOf } from '../prune/clause-query.js';
import { doubtsOf } from '../prune/doubts.js';
import { ownFieldPruning } from '../prune/field-query.js';
import {
  BUILT_IN_RULE,
  filterTerms,
  type IndexQuery,
  isOfBuiltInRule,
  join,
  keepsAll,
  keepsNone,
  queryText,
} from '../prune/index-query.js';
import type { QueryContext } from '../query-context.js';
import type { FieldReaders } from '../scan/field-readers.js';
import { aboutColumns } from './explain-columns.js';

export interface Section {
  readonly title: string;
  readonly lines: readonly string[];
}

export function explain(context: QueryContext, pipeline: Pipeline): Section[] {
  checkLookups(context, pipeline);
  const sections = pipeline.filter ? explainSearch(context, pipeline, pipeline.filter.clause) : [];
  return [...sections, explainSteps(context, pipeline)]
    .filter(({ lines }) => lines.length > 0)
    .sort((a, b) => Number(a.title === ADVICE) - Number(b.title === ADVICE));
}

const ADVICE = 'To make it faster';

/** Warns of each lookup file that the search or its subsearches would not find. */
function checkLookups(context: QueryContext, { filter, steps }: Pipeline): void {
  for (const name of steps.flatMap(({ lookups = [] }) => lookups)) context.store.expectLookup(name);
  for (const inner of [filter, ...steps].flatMap((part) => part?.subsearches ?? []))
    checkLookups(context.forSubsearch(), inner);
}

function explainSearch(context: QueryContext, pipeline: Pipeline, clause: Clause): Section[] {
  const plan = planSearch(context, clause, pipeline.steps);
  const { hints, fields } = plan;
  const parts = conjuncts(plan.clause).filter((part) => !isIndexChoice(part));
  const queries = [...parts, ...hints].map((part) => pruningOf(part, fields).indexQuery);
  const indexQuery = join('and', queries);
  const filtered = filterPart(indexQuery);
  const loose = parts.filter((part) => keepsAll(pruningOf(part, fields).indexQuery));
  const tested = parts.filter((part) => !pruningOf(part, fields).isExact);
  return [
    { title: 'Search', lines: [clauseText(clause)] },
    { title: 'Time', lines: [timeText(plan.range)] },
    {
      title: 'Bloom filter',
      lines: [keepsAll(filtered) ? whyNoFilter(indexQuery) : `Skips buckets without: ${shown(filtered)}`],
    },
    {
      title: 'Lexicon',
      lines: [keepsAll(indexQuery) ? 'Keeps every event.' : `Picks the slices with: ${shown(indexQuery)}`],
    },
    { title: 'Common names', lines: aboutBuiltInRules(indexQuery) },
    { title: 'Cannot narrow', lines: loose.map((part) => `${clauseText(part)}: ${whyLoose(part, fields)}`) },
    {
      title: 'Matcher',
      lines: [
        tested.length === 0
          ? 'Has nothing to test, since the index is exact here.'
          : `Tests their events for: ${tested.map(clauseText).join(', ')}`,
      ],
    },
    { title: 'Fields', lines: aboutColumns(plan.clause, withTopRows(pipeline.steps), fields) },
    { title: 'Older buckets', lines: aboutOlderBuckets(context, indexQuery) },
    { title: ADVICE, lines: advice(plan.range, indexQuery, filtered, pipeline) },
  ];
}

function aboutOlderBuckets({ store }: QueryContext, indexQuery: IndexQuery): string[] {
  const older = sumOf(
    (store.indexes().length > 0 ? store.entries() : []).map(entryOf).filter(alike(hasOlderTerms)),
    bucketCountOf,
  );
  if (older === 0 || keepsNone(doubtsOf(indexQuery))) return [];
  return [
    `An earlier release indexed ${plural(older, 'bucket')}. There, only the lexicon can rule a word out, and the matcher tests the events in which an escape may hide it.`,
    '"logidx fsck --repair" indexes the local ones again.',
  ];
}

function isIndexChoice(clause: Clause): boolean {
  return testsOf(clause).every((test) => test.kind === 'field' && test.field === 'index') && !keepsNoTest(clause);
}

function keepsNoTest(clause: Clause): boolean {
  return testsOf(clause).length === 0;
}

function timeText({ earliest, latest }: TimeRange): string {
  const ends = [
    ...(Number.isFinite(earliest) ? [`from ${isoTime(earliest)}`] : []),
    ...(Number.isFinite(latest) ? [`until ${isoTime(latest)}`] : []),
  ];
  return ends.length === 0 ? 'All time.' : `Only buckets and slices with events ${ends.join(' ')}.`;
}

/** The part of an index query that a Bloom filter can answer: whole terms, and none under a NOT. */
function filterPart(indexQuery: IndexQuery): IndexQuery {
  if (indexQuery.kind === 'and' || indexQuery.kind === 'or')
    return join(indexQuery.kind, indexQuery.operands.map(filterPart));
  if (indexQuery.kind === 'named') return keepsAll(filterPart(indexQuery.operand)) ? join('and', []) : indexQuery;
  return indexQuery.kind === 'term' ? indexQuery : join('and', []);
}

function whyNoFilter(indexQuery: IndexQuery): string {
  return filterTerms(indexQuery).length === 0
    ? 'Has no whole term to ask about.'
    : 'Cannot skip a bucket, since some of the alternatives are not whole terms.';
}

/** Hides the `f::v` alternative that every `f=v` has, which would be noise to a reader with no indexed fields. */
function shown(indexQuery: IndexQuery): string {
  const isHidden = (part: IndexQuery): boolean => isOfBuiltInRule(part) || ('label' in part && needsIndexedField(part));
  const plain = (part: IndexQuery): IndexQuery => {
    if (part.kind !== 'and' && part.kind !== 'or') return part;
    const kept = part.kind === 'or' ? part.operands.filter((operand) => !isHidden(operand)) : part.operands;
    return join(part.kind, (kept.length > 0 ? kept : part.operands).map(plain));
  };
  return keepsNone(indexQuery) ? '(no event can match)' : queryText(plain(indexQuery));
}

/** Whether only an event that has an indexed field, other than the default ones, can satisfy the query. */
function needsIndexedField(query: IndexQuery): boolean {
  if (query.kind === 'named') return needsIndexedField(query.operand);
  if (query.kind === 'and') return query.operands.some(needsIndexedField);
  if (query.kind === 'or') return query.operands.every(needsIndexedField);
  return 'label' in query && query.label.includes('::') && !DEFAULT_FIELD_NAMES.includes(query.label.split('::')[0]);
}

/** Owns up to the built-in alternatives that `shown` hides, where they can keep a log that has no indexed fields. */
function aboutBuiltInRules(indexQuery: IndexQuery): string[] {
  const fieldsIn = (part: IndexQuery): string[] => {
    if ('operands' in part) return part.operands.flatMap(fieldsIn);
    const isKept = part.kind === 'named' && isOfBuiltInRule(part) && !needsIndexedField(part);
    return isKept ? [part.label.slice(BUILT_IN_RULE.length)] : [];
  };
  const fields = [...new Set(fieldsIn(indexQuery))];
  return fields.length > 0 ? [`Logs are also kept where a built-in rule may work out: ${fields.join(', ')}`] : [];
}

function whyLoose(clause: Clause, fields: FieldReaders): string {
  if (clause.kind === 'not') return 'the index can leave out only the events that have one whole term.';
  if (clause.kind === 'subsearch') return 'its terms are not known until it has run. They narrow then.';
  if (clause.kind === 'time') return 'this time is not in the index.';
  if (clause.kind === 'or') return 'one of the alternatives cannot, so any event could match.';
  if (clause.kind !== 'field') return 'it has no letters or digits to look up.';
  if (!keepsAll(ownFieldPruning(clause).indexQuery) && fields.derivationOf(clause.field).kind !== 'own')
    return 'a rule in logidx.toml gives this field, and its value need not be a word of the event. Give that a source or sourcetype.';
  if (clause.comparison !== '=') return 'the index knows which words an event has, not what its fields compare to.';
  if (subnetTest(clause.value)) return 'a subnet is not a term. A wildcard such as 10.1.* is.';
  return /[\p{L}\p{N}]/u.test(clause.value)
    ? 'this field is worked out during the search, and is not in the text.'
    : 'the value has no letters or digits to look up.';
}

function advice(range: TimeRange, indexQuery: IndexQuery, filtered: IndexQuery, { steps }: Pipeline): string[] {
  const has = (part: IndexQuery, kinds: readonly string[]): boolean =>
    'operands' in part ? part.operands.some((operand) => has(operand, kinds)) : kinds.includes(part.kind);
  const readsAllFields =
    steps.some(({ command }) => command.kind === 'mergeable') && requiresAll(requiredFieldsOf(steps));
  return [
    keepsAll(filtered) && 'Add a whole word, id or address that every match has. The filter can then skip buckets.',
    has(indexQuery, ['suffix', 'infix']) &&
      'A leading * walks the whole lexicon. Give the start of the word if you know it.',
    !Number.isFinite(range.earliest) && 'Give a start, such as earliest=-1d. Older buckets are then never opened.',
    readsAllFields && 'Name fields instead of using wildcards, so that only those are extracted.',
  ].filter((line) => line !== false);
}

function explainSteps(context: QueryContext, { filter, steps: written }: Pipeline): Section {
  const steps = withTopRows(written);
  const pushedDown = filter ? splitSteps(steps, context).pushedDown : [];
  const how = (step: Step): string => {
    const { kind } = step.command;
    if (kind === 'generating') return 'makes the rows';
    if (!pushedDown.includes(step)) return 'runs on the rows in order';
    return kind === 'streaming' ? 'runs beside the buckets' : 'is summed up beside the buckets, and then merged';
  };
  const required = filter && steps.length > 0 ? requiredFieldsOf(steps) : undefined;
  const fields = required && requiresAll(required) ? 'all' : [...(required ?? [])].join(', ') || 'none';
  return {
    title: 'Commands',
    lines: [
      ...steps.map((step) => `| ${step.text.replace(/\s+/g, ' ')}: ${how(step)}`),
      ...(required ? [`Fields extracted for them: ${fields}`] : []),
    ],
  };
}
