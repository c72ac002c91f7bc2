/** The fields and the patterns of a query's events. Each is a search of its own, run when its tab is first shown. */

import type { Pattern } from '../../explore/pattern-term.js';
import { asListed, type FieldValue, ofEvents, SAMPLE_EVENTS } from '../../explore/query-edit.js';
import { textIn } from '../../explore/rows.js';
import type { FoundRow } from '../../search/browse/requests.js';
import { Cursor } from './cursor.js';
import type { ErrorInfo, UiContext } from './host.js';
import type { Results } from './results.js';

const MAX_ITEMS = 2000;
const MAX_VALUES = 50;

abstract class Summary<Item> {
  items: readonly Item[] = [];
  readonly cursor = new Cursor(() => this.items.length);
  error: ErrorInfo | undefined;
  coversAll = false;
  /** Whether there were more items than are held. */
  isCut = false;
  private loading: AbortController | undefined;
  private loadedFor: Results | undefined;
  protected abstract readonly command: string;
  /** Whether it covers only the events that are left after commands such as `head` and `dedup`. */
  protected readonly isOfListed: boolean = false;

  constructor(private readonly context: UiContext) {}

  get isLoading(): boolean {
    return this.loading !== undefined;
  }

  get selected(): Item | undefined {
    return this.items[this.cursor.index];
  }

  /** Loads the summary of these results. If it is loaded already, this does nothing unless `reloads` is set. */
  async show(results: Results, reloads = false): Promise<void> {
    if (this.loadedFor === results && !reloads) return;
    this.stop();
    if (this.loadedFor !== results) this.items = [];
    this.loadedFor = results;
    this.error = undefined;
    if (results.outline.eventParts === 0) return;
    const loading = new AbortController();
    this.loading = loading;
    const commands = this.coversAll ? [this.command] : [`head ${SAMPLE_EVENTS}`, this.command];
    const query = ofEvents(results.query, this.isOfListed ? asListed(results.outline) : results.outline, ...commands);
    try {
      const request = { query, direction: 1, limit: MAX_ITEMS } as const;
      const page = await this.context.searcher.ask('search', request, { signal: loading.signal });
      if (loading.signal.aborted) return;
      this.items = this.itemsOf(page.rows);
      this.isCut = !page.isEnd;
    } catch (error) {
      if (loading.signal.aborted) return;
      this.error = error as ErrorInfo;
    }
    this.loading = undefined;
    this.context.changed();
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
  /** The selected field's name, so that the field stays selected when the list is reloaded. */
  private lastName: string | undefined;

  /** The selected value. While the list of names has the focus, that is the selected field's commonest value. */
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
    // A field with a single value does not tell events apart, so it ranks last.
    const rank = ({ count, distinct }: FieldSummary): number => (distinct > 1 ? count : 0);
    fields.sort((a, b) => rank(b) - rank(a));
    this.cursor.select(fields.findIndex(({ name }) => name === this.lastName));
    return fields;
  }

  override show(results: Results, reloads = false): Promise<void> {
    this.lastName = this.selected?.name ?? this.lastName;
    return super.show(results, reloads);
  }
}

/** Parses the complete items of a JSON list, which `fieldsummary` truncates if it is long. */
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
  protected override readonly isOfListed = true;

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
