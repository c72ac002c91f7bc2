/** Says why a search found nothing, by running smaller ones. Each claim is the answer of a real search. */

import { didYouMean } from '../../base/nearest.js';
import { plural } from '../../base/text.js';
import { levelNamed } from '../../formats/level/names.js';
import { type Clause, clauseText, type FieldTest, testedFields, testsOf, wordText } from '../../match/clause.js';
import { quote } from '../../match/cursor.js';
import type { Pipeline, Step } from '../../spl/command.js';
import { ALL_TIME } from '../../spl/context.js';
import { valuesOf } from '../../spl/rows/row.js';
import { foldCase, tokenize } from '../../terms/tokenizer.js';
import { toMicros } from '../../time/calendar.js';
import { strftime } from '../../time/strftime.js';
import type { QueryContext } from '../query-context.js';
import { missingInCommands } from './missing-fields.js';
import { nearestTerm } from './nearest-term.js';
import { commonestFirst, noEventWith, otherField, Probe } from './probe.js';

const TIME_LIMIT_MILLISECONDS = 3000;
const MAX_PARTS = 12;
const SAMPLE_EVENTS = 2000;
const VALUES_SHOWN = 5;
const MAX_SHOWN_LENGTH = 60;

/** `matched` is how many events the search's clause matched, before its commands ran. */
export function whyEmpty(context: QueryContext, pipeline: Pipeline, matched: number): Promise<string[]> {
  const reasons = (probe: Probe): AsyncIterable<string> => new Diagnosis(probe, pipeline.steps, matched).reasons();
  return Probe.hints(context, pipeline, TIME_LIMIT_MILLISECONDS, reasons);
}

class Diagnosis {
  private readonly context: QueryContext;

  constructor(
    private readonly probe: Probe,
    private readonly steps: readonly Step[],
    private readonly matched: number,
  ) {
    this.context = probe.context;
  }

  async *reasons(): AsyncGenerator<string> {
    const { context, range, parts } = this.probe;
    const { logs } = context.store;
    if (logs?.report.sources === 0 && parts.every((part) => !testedFields(part).includes('source')))
      return yield 'There is no text at those paths.';
    const stored = logs ? ALL_TIME : context.store.timeRange();
    if (!stored) return yield 'The store has no events. Add some with "logidx ingest PATH".';
    if (stored.latest < range.earliest || stored.earliest >= range.latest) {
      const data = `${this.timeText(stored.earliest)} to ${this.timeText(stored.latest)}`;
      return yield `The time range is outside the data, which runs from ${data}. earliest=newest-1h is its last hour.`;
    }
    const hasSteps = this.steps.length > 0;
    if (hasSteps && (await this.probe.exists(parts, { range, keepsList: true }))) return yield* this.aboutCommands();
    const isBounded = Number.isFinite(range.earliest) || Number.isFinite(range.latest);
    const [outside] = isBounded ? await this.probe.rows(parts, 'head 1', { keepsList: true, isInOrder: true }) : [];
    if (outside) {
      const time = this.timeText(toMicros(Number(outside.get('_time'))));
      return yield `There are matches, but not in this time range. The newest is at ${time}.`;
    }
    yield* this.aboutParts();
  }

  private async *aboutParts(): AsyncGenerator<string> {
    const { parts, context } = this.probe;
    if (parts.length > MAX_PARTS) return;
    // Words are tried first, because the index answers for them at once.
    const words = parts.filter((part) => testsOf(part).every(({ kind }) => kind !== 'field'));
    let isExplained = false;
    for (const part of words) {
      if (await this.probe.exists([part])) continue;
      isExplained = true;
      yield await this.aboutWords(part);
    }
    if (isExplained) return;
    const kept: Clause[] = [];
    const isOfStream = (part: Clause): boolean => part.kind === 'field' && /^(?:source|host|index)/.test(part.field);
    for (const part of new Set([...parts.filter(isOfStream), ...words, ...parts])) {
      if (await this.probe.exists([...kept, part])) kept.push(part);
      else if (part.kind === 'field') return yield await this.aboutField(part, kept);
      else return yield `${noEventWith(kept)} ${kept.length > 0 ? 'also ' : ''}matches ${clauseText(part)}.`;
    }
    if (context.settings.terms) yield `${noEventWith(kept)} has an entry of the list.`;
  }

  private async aboutWords(part: Clause): Promise<string> {
    const plain = `No event matches ${clauseText(part)}.`;
    if (part.kind !== 'text' || part.pattern.includes('*')) return plain;
    const text = (pattern: string): Clause => ({ kind: 'text', pattern, matchCase: false });
    if (part.matchCase && (await this.probe.exists([text(part.pattern)]))) return `${plain} Some do without CASE().`;
    const folded = foldCase(part.pattern);
    const tokens = tokenize(folded).map(({ start, end }) => folded.slice(start, end));
    for (const token of /\p{L}/u.test(folded) ? tokens.slice(0, MAX_PARTS) : []) {
      if (await this.probe.exists([text(token)])) continue;
      const near = /\d/.test(token) ? undefined : await nearestTerm(this.context, token, this.probe.signal);
      const hint = near === undefined ? '' : ` The nearest that is in one is "${near}".`;
      const isPiece = near?.includes(token) ?? (await this.probe.exists([text(`*${token}*`)]));
      const wildcard = near?.startsWith(token) ? `${token}*` : `*${token}*`;
      return `"${token}" is in no ${this.context.store.logs ? 'file' : 'bucket'}.${hint}${isPiece ? ` A term is a whole word: ${wildcard} finds longer ones.` : ''}`;
    }
    return /\p{L}/u.test(folded) && tokens.length > 1 ? `${plain} Its words occur, but not as that phrase.` : plain;
  }

  private async aboutField(test: FieldTest, others: readonly Clause[]): Promise<string> {
    const { field, value, comparison } = test;
    const having = [...others, { ...test, comparison: '=', value: '*' } as const];
    const sample = await this.probe.rows(having, `head ${SAMPLE_EVENTS} | table ${quote(field)}`);
    if (sample.length > 0) {
      const values = commonestFirst(sample.flatMap((row) => valuesOf(row.get(field))));
      const shown = values.slice(0, VALUES_SHOWN).map((text) => wordText(shortened(text)));
      const hint = (await this.betterTest(test, others)) ?? didYouMean(value, values);
      const isWhole = field === 'source' && !value.includes('*') && values.some((path) => path.includes(value));
      const advice = isWhole ? `A source is a whole path: try source=*${value}*. ` : hint;
      return `${noEventWith(others)} has ${clauseText(test)}. ${advice}Its values include ${shown.join(', ')}.`;
    }
    const isText = comparison === '=' && /[^*]/.test(value);
    const asText: Clause = { kind: 'text', pattern: value, matchCase: false };
    const hint =
      isText && (await this.probe.exists([...others, asText])) ? `Some have ${clauseText(asText)} as text.` : '';
    return `${await this.lacks(field, others)}${hint}`.trimEnd();
  }

  /** Suggests a similar test that does find events: `_level` in place of `level`, or a word with a typo corrected. */
  private async betterTest(test: FieldTest, others: readonly Clause[]): Promise<string | undefined> {
    const level = /^_?level$/.test(test.field) ? levelNamed(test.value) : undefined;
    const isWord = !level && /^\p{L}+$/u.test(test.value);
    const value = isWord ? await nearestTerm(this.context, foldCase(test.value), this.probe.signal) : level;
    if (value === undefined || test.comparison !== '=') return undefined;
    const better = { ...test, field: level ? '_level' : test.field, value };
    return (await this.probe.exists([...others, better])) ? `Some have ${clauseText(better)}. ` : undefined;
  }

  private async *aboutCommands(): AsyncGenerator<string> {
    const { matched } = this;
    yield `${matched > 0 ? plural(matched, 'event') : 'Events'} matched the search, but its commands left no rows.`;
    yield* missingInCommands(this.probe, this.steps);
  }

  private async lacks(field: string, others: readonly Clause[]): Promise<string> {
    const sample = await this.probe.rows(others, `head ${SAMPLE_EVENTS}`);
    return `${noEventWith(others)} has the field "${field}". ${otherField(field, sample)}`;
  }

  private timeText(micros: number): string {
    return strftime('%Y-%m-%d %H:%M:%S', micros, this.context.zone);
  }
}

function shortened(text: string): string {
  return text.length > MAX_SHOWN_LENGTH ? `…${text.slice(-MAX_SHOWN_LENGTH)}` : text;
}
