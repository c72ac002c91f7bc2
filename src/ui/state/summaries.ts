/** The fields and the patterns of a query's events. Each is a search of its own, run when it is first looked at. */

import type { FoundRow } from '../../search/browse/backend.js';
import { Cursor } from './cursor.js';
import type { Fault, Surroundings } from './host.js';
import type { Pattern } from './pattern-term.js';
import { type FieldValue, ofEvents } from './query-edit.js';
import type { Results } from './results.js';
import { textIn } from './rows.js';

/** The newest events that are summed up, unless the user asks for all. */
export const SAMPLE_EVENTS = 20_000;
const MAX_ITEMS = 2000;
const MAX_VALUES = 50;

abstract class Summary<Item> {
  items: readonly Item[] = [];
  readonly cursor = new Cursor(() => this.items.length);
  fault: Fault | undefined;
  isOfAll = false;
  /** Whether there were more items than are held. */
  isCut = false;
  private loading: AbortController | undefined;
  private loadedFor: Results | undefined;
  protected abstract readonly command: string;

  constructor(private readonly around: Surroundings) {}

  get isLoading(): boolean {
    return this.loading !== undefined;
  }

  get selected(): Item | undefined {
    return this.items[this.cursor.index];
  }

  /** Does nothing if it has them already, unless told to load again. */
  async show(results: Results, isAgain = false): Promise<void> {
    if (this.loadedFor === results && !isAgain) return;
    this.stop();
    if (this.loadedFor !== results) this.items = [];
    this.loadedFor = results;
    this.fault = undefined;
    if (results.outline.eventParts === 0) return;
    const loading = new AbortController();
    this.loading = loading;
    const commands = this.isOfAll ? [this.command] : [`head ${SAMPLE_EVENTS}`, this.command];
    const query = ofEvents(results.query, results.outline, ...commands);
    const rows: FoundRow[] = [];
    try {
      const page = await this.around.backend.ask(
        'search',
        { query, direction: 1, limit: MAX_ITEMS },
        { signal: loading.signal, onPart: (part) => rows.push(...part.rows) },
      );
      if (loading.signal.aborted) return;
      this.items = this.itemsOf([...rows, ...page.rows]);
      this.isCut = !page.isEnd;
    } catch (error) {
      if (loading.signal.aborted) return;
      this.fault = error as Fault;
    }
    this.loading = undefined;
    this.around.changed();
  }

  stop(): void {
    if (this.loading) this.loadedFor = undefined;
    this.loading?.abort();
    this.loading = undefined;
  }

  protected abstract itemsOf(rows: readonly FoundRow[]): Item[];
}

export interface FieldSummary {
  readonly name: string;
  readonly count: number;
  readonly distinct: number;
  readonly isExact: boolean;
  readonly values: readonly { readonly value: string; readonly count: number }[];
  /** Present if every value is a number. */
  readonly numbers?: { readonly min: number; readonly mean: number; readonly max: number };
}

export class Fields extends Summary<FieldSummary> {
  protected readonly command = `fieldsummary maxvals=${MAX_VALUES}`;
  readonly valueCursor = new Cursor(() => this.selected?.values.length ?? 0);
  isOnValues = false;
  /** The field stays selected when the list is made again. */
  private lastName: string | undefined;

  /** With the keys on the list of names, it is the field's commonest value. */
  get chosen(): FieldValue | undefined {
    const value = this.selected?.values[this.isOnValues ? this.valueCursor.index : 0]?.value;
    return value === undefined ? undefined : { field: this.selected?.name, value };
  }

  focusValues(isOnValues: boolean): void {
    if (isOnValues !== this.isOnValues) this.valueCursor.toEnd(-1);
    this.isOnValues = isOnValues;
  }

  protected itemsOf(rows: readonly FoundRow[]): FieldSummary[] {
    const fields = rows.map((row): FieldSummary => {
      const number = (name: string): number => Number(textIn(row, name));
      const isNumeric = number('numeric_count') >= number('count');
      return {
        name: textIn(row, 'field'),
        count: number('count'),
        distinct: number('distinct_count'),
        isExact: number('is_exact') === 1,
        values: wholeValues(textIn(row, 'values')),
        numbers: isNumeric ? { min: number('min'), mean: number('mean'), max: number('max') } : undefined,
      };
    });
    // A field with one value tells the events apart in no way.
    const rank = ({ count, distinct }: FieldSummary): number => (distinct > 1 ? count : 0);
    fields.sort((a, b) => rank(b) - rank(a));
    this.cursor.index = Math.max(
      fields.findIndex(({ name }) => name === this.lastName),
      0,
    );
    return fields;
  }

  override show(results: Results, isAgain = false): Promise<void> {
    this.lastName = this.selected?.name ?? this.lastName;
    return super.show(results, isAgain);
  }
}

/** The list is JSON, but a long one has been cut short. */
function wholeValues(list: string): FieldSummary['values'] {
  return Array.from(list.matchAll(/\{"value":"(?:[^"\\]|\\.)*","count":\d+\}/g), ([item]) => JSON.parse(item));
}

export interface PatternSummary extends Pattern {
  readonly count: number;
  /** ISO 8601. */
  readonly first: string;
  readonly last: string;
}

export class Patterns extends Summary<PatternSummary> {
  protected readonly command = 'patterns';

  protected itemsOf(rows: readonly FoundRow[]): PatternSummary[] {
    return rows.map((row) => ({
      pattern: textIn(row, 'pattern'),
      example: textIn(row, 'example'),
      count: Number(textIn(row, 'count')),
      first: textIn(row, 'first'),
      last: textIn(row, 'last'),
    }));
  }
}
