/** Evaluates a query against the lexicon of a bucket of blocks, giving a row filter for each block. */

import type { Needle, Place } from '../../bucket/columns.js';
import type { SliceInfo, UnitLexicon } from '../../bucket/reader.js';
import { STREAM_FIELDS } from '../../fields/event-fields.js';
import { ADDRESS_KEY, FIELD_KEY, LONG_KEY } from '../../terms/key-kinds.js';
import { isRuledOut } from './absent-terms.js';
import { type BlockQuery, queriesOf } from './block-query.js';
import {
  type IndexQuery,
  isWildcard,
  leavesOf,
  type TermQuery,
  type ValuesQuery,
  type WildcardQuery,
} from './index-query.js';
import { valuesLike } from './lexicon-walk.js';
import {
  ALL_ROWS,
  joinFilters,
  NO_ROWS,
  negateFilter,
  passesAll,
  passesNone,
  type RowFilter,
  SOME_ROWS,
} from './row-filter.js';
import { placesInBatches, UnitPlaces } from './unit-places.js';

/** A filter for each block. Undefined stands for `NO_ROWS` in all, which is true of most terms of a long list. */
type Filters = readonly RowFilter[] | undefined;

const knownWildcards = new WeakMap<BlockQuery, WildcardQuery[]>();

export class UnitLookUp {
  /** The last required part that no block had. If there is none, the terms are in the bucket but never in one block. */
  missing: IndexQuery | undefined;
  private readonly places: UnitPlaces;
  private readonly ofTerm = new Map<string, readonly Place[]>();
  /** Whether the current part must know where a word is, even if every event has it. */
  private keepsUnits = false;

  /** `absent` has the labels of the terms, and of the markers, that the Bloom filter has ruled out. */
  constructor(
    private readonly lexicon: UnitLexicon,
    private readonly blocks: readonly SliceInfo[],
    private readonly whole: BlockQuery,
    private readonly absent: ReadonlySet<string>,
  ) {
    const wildcards = knownWildcards.get(whole) ?? queriesOf(whole).flatMap(leavesOf).filter(isWildcard);
    knownWildcards.set(whole, wildcards);
    this.places = new UnitPlaces(lexicon, wildcards);
  }

  async filters(): Promise<readonly RowFilter[]> {
    return (await this.ofPart(this.whole)) ?? this.blocks.map(() => NO_ROWS);
  }

  private async ofPart(part: BlockQuery): Promise<Filters> {
    if ('operands' in part) return this.join(part.kind, part.operands, (operand) => this.ofPart(operand));
    if (part.kind === 'not') return this.negate(await this.ofPart(part.operand));
    this.keepsUnits = part.kind === 'phrase' || part.kind === 'words';
    const filters = await (part.kind === 'hint' ? this.ofPart(part.operand) : this.ofQuery(part.query));
    return filters?.map((operand): RowFilter => {
      if (passesNone(operand) || part.kind === 'exact' || part.kind === 'words') return operand;
      if (part.kind === 'phrase') return { kind: 'phrase', needle: part.needle, operand };
      if (part.kind !== 'fields')
        return part.kind === 'hint' && passesAll(operand) ? operand : { kind: part.kind, operand };
      return part.isExact && passesAll(operand) ? operand : { kind: 'fields', part: part.part, operand };
    });
  }

  private async ofQuery(query: IndexQuery): Promise<Filters> {
    if (query.kind === 'not') return this.negate(await this.ofQuery(query.operand));
    const filters = await this.ofPositive(query);
    if (query.kind !== 'and') this.missing = filters ? undefined : query;
    return filters;
  }

  private async ofPositive(query: Exclude<IndexQuery, { kind: 'not' }>): Promise<Filters> {
    switch (query.kind) {
      case 'named':
        return this.ofQuery(query.operand);
      case 'and':
      case 'or':
        return this.ofOperands(query.kind, query.operands);
      case 'term':
        await this.lookUp([query]);
        return this.ofKnownTerm(query);
      case 'values':
        return this.ofValues(query);
      case 'keys':
        return this.blocks.map(() => SOME_ROWS);
      default: {
        const { kind, text, bytes: size } = query;
        const needle = { text, isOpenBefore: kind !== 'prefix', isOpenAfter: kind !== 'suffix', size };
        return this.ofWord(needle, await this.places.ofWildcard(query));
      }
    }
  }

  /** Terms are looked up together, and before any wildcard, whose walk they may make needless. */
  private async ofOperands(kind: 'and' | 'or', operands: readonly IndexQuery[]): Promise<Filters> {
    const terms = operands.filter((operand) => operand.kind === 'term');
    const present = kind === 'or' ? terms.filter((term) => !isRuledOut(term, this.absent)) : terms;
    await this.lookUp(present);
    const others = operands.filter((operand) => operand.kind !== 'term');
    const ordered = [...present, ...others.filter((other) => !isWildcard(other)), ...others.filter(isWildcard)];
    return this.join(kind, ordered, (operand) => this.ofQuery(operand));
  }

  private async join<T>(
    kind: 'and' | 'or',
    operands: readonly T[],
    evaluate: (operand: T) => Promise<Filters>,
  ): Promise<Filters> {
    const lists = this.blocks.map((): RowFilter[] => []);
    const isOut = this.blocks.map(() => false);
    for (const operand of operands) {
      const filters = await evaluate(operand);
      if (!filters && kind === 'and') return undefined;
      filters?.forEach((filter, block) => {
        if (kind === 'and' || !passesNone(filter)) lists[block].push(filter);
        isOut[block] ||= kind === 'and' && passesNone(filter);
      });
      if (!isOut.includes(false)) return undefined;
    }
    return unlessNone(lists.map((list) => joinFilters(kind, list)));
  }

  private negate(filters: Filters): Filters {
    this.missing = undefined;
    return unlessNone(this.blocks.map((_, block) => negateFilter(filters?.[block] ?? NO_ROWS)));
  }

  private async lookUp(terms: readonly TermQuery[]): Promise<void> {
    const unknown = terms.filter((term) => !this.ofTerm.has(termName(term)) && !isRuledOut(term, this.absent));
    if (unknown.length === 0) return;
    const places = await this.places.ofTerms(unknown, ({ label }) => !this.absent.has(label));
    for (const [i, term] of unknown.entries()) this.ofTerm.set(termName(term), places[i]);
  }

  private ofKnownTerm(term: TermQuery): Filters {
    const places = this.ofTerm.get(termName(term)) ?? [];
    const [kind] = term.key;
    if (kind === FIELD_KEY) return this.ofStream(places);
    // A key stands for every spelling of an address, and for every long token with its start.
    const isShared = kind === ADDRESS_KEY || kind === LONG_KEY;
    const needle = { text: term.label, isAddress: kind === ADDRESS_KEY };
    return this.ofWord(needle, isShared ? places.map((place) => ({ ...place, count: undefined })) : places);
  }

  private ofWord(needle: Needle, places: readonly Place[]): Filters {
    if (places.length === 0) return undefined;
    const filters = this.blocks.map(() => NO_ROWS);
    for (const { block, units, isHidden, count } of places)
      filters[block] =
        count === this.blocks[block].events && !this.keepsUnits
          ? ALL_ROWS
          : { kind: 'word', needle, units, isHidden, count };
    return filters;
  }

  private async ofValues({ field, test }: ValuesQuery): Promise<Filters> {
    // No event has two values of a stream's own field, so their counts add up.
    const areDisjoint = (STREAM_FIELDS as readonly string[]).includes(field);
    const counts = this.blocks.map(() => 0);
    for await (const lists of placesInBatches(this.lexicon, await valuesLike(this.lexicon, field, test)))
      for (const { block, count = 0 } of lists.flat())
        counts[block] = areDisjoint ? counts[block] + count : Math.max(counts[block], count);
    return this.ofCounts(counts);
  }

  private ofStream(places: readonly Place[]): Filters {
    const counts = this.blocks.map(() => 0);
    for (const { block, count = 0 } of places) counts[block] = count;
    return this.ofCounts(counts);
  }

  /** `counts` says how many events of each block are known to match. */
  private ofCounts(counts: readonly number[]): Filters {
    return unlessNone(
      counts.map((count, block) =>
        count === 0 ? NO_ROWS : count === this.blocks[block].events ? ALL_ROWS : SOME_ROWS,
      ),
    );
  }
}

/** A term that cannot be in a timestamp has other places than the same token that can. */
function termName({ label, isOutsideTime }: TermQuery): string {
  return isOutsideTime ? `\0${label}` : label;
}

function unlessNone(filters: readonly RowFilter[]): Filters {
  return filters.every(passesNone) ? undefined : filters;
}
