/**
 * Applies a row filter to a block's columns.
 *
 * Invariant: a row passes only if the matcher would accept it, and fails only if the matcher would not. Any other row is
 * left in doubt.
 */

import type { ColumnBlock } from '../../bucket/columns.js';
import {
  allEvents,
  countEvents,
  difference,
  type EventSet,
  intersect,
  intersection,
  isEmpty,
  noEvents,
  subtract,
  unite,
} from '../../bucket/event-set.js';
import type { Skeleton } from '../../event/skeleton.js';
import type { Scope } from '../../knowledge/derivation.js';
import { countTests, passesAll, passesNone, type RowFilter, unitsOf, type WordFilter } from '../prune/row-filter.js';
import { ClauseTests } from './clause-tests.js';
import type { OpenBlock, Verdicts } from './field-vectors.js';
import type { FieldsTest } from './fields-test.js';
import { crossingTest } from './phrase-edges.js';
import { anyWordQuery, infixQuery, type LookUp } from './scan-look-up.js';

/** Past this many tests, or columns to search, rebuilding every row for the matcher costs less. */
const MAX_TESTS = 400;
const MAX_COLUMNS = 64;
/** Looking for this many words costs less than reading every value of a field. */
const FEW_WORDS = 3;
/** Reading a field in this many rows costs about as much as looking for one word, and as asking the lexicon. */
const ROWS_PER_WORD = 100;
const ROWS_WORTH_LOOK_UP = 300;
/** Where the matches are rebuilt anyway, so few candidates are left to the matcher. */
const FEW_EVENTS = 4;
/** A hint is not worth testing on less than this share of a block's rows. */
const FEW_ROWS = 1 / 16;

export class BlockFilter implements OpenBlock {
  private readonly withText = new Map<string, EventSet>();

  constructor(
    readonly block: ColumnBlock,
    readonly index: string,
    private readonly lookUp: LookUp,
    private readonly tests: ClauseTests,
    private readonly rebuildsMatches: boolean,
  ) {}

  apply(filter: RowFilter, rows: EventSet): Promise<Verdicts> | Verdicts {
    const columns = new Set(unitsOf(filter).map((unit) => this.block.columnOf(unit)));
    return countTests(filter) > MAX_TESTS || columns.size > MAX_COLUMNS
      ? { passed: this.none(), possible: rows }
      : this.judge(filter, rows);
  }

  async rowsWith(text: string, exceptIn?: number): Promise<EventSet> {
    const { block } = this;
    const key = `${exceptIn} ${text}`;
    let rows = this.withText.get(key);
    if (!rows) {
      let filter = await this.lookUp(infixQuery(text));
      if (filter.kind === 'word' && exceptIn !== undefined)
        filter = {
          ...filter,
          count: undefined,
          units: filter.units.filter((unit) => block.columnOf(unit) !== exceptIn),
        };
      rows = (await this.apply(filter, allEvents(block.count))).possible;
      this.withText.set(key, rows);
    }
    return rows;
  }

  async mayHaveAny(words: readonly string[]): Promise<boolean> {
    return words.length > 0 && !passesNone(await this.lookUp(anyWordQuery(words)));
  }

  async rowsIn(scope: Scope, rows: EventSet): Promise<Verdicts> {
    const { block, index, lookUp } = this;
    const { streams, ids } = await block.streams();
    const byStream = streams.map((stream) => scope.ofStream(stream));
    const rowsOf = (verdict: boolean | undefined): EventSet =>
      byStream.includes(verdict) ? block.rowsWhere(rows, ids, (id) => byStream[id] === verdict) : this.none();
    const [certain, unknown] = [rowsOf(true), rowsOf(undefined)];
    if (isEmpty(unknown)) return { passed: certain, possible: certain };
    const tests = ClauseTests.of(scope);
    const verdicts = await new BlockFilter(block, index, lookUp, tests, false).apply(
      await lookUp(tests.query),
      unknown,
    );
    for (const set of [verdicts.passed, verdicts.possible]) unite(set, certain);
    return verdicts;
  }

  /** The verdicts are new sets, within `rows`. */
  private async judge(filter: RowFilter, rows: EventSet): Promise<Verdicts> {
    if (isEmpty(rows)) return { passed: this.none(), possible: this.none() };
    switch (filter.kind) {
      case 'and':
        return this.ofAll(filter.operands, rows);
      case 'or':
        return this.ofAny(filter.operands, rows);
      case 'not': {
        const { passed, possible } = await this.judge(filter.operand, rows);
        return { passed: difference(rows, possible), possible: difference(rows, passed) };
      }
      case 'word':
        return this.ofWord(filter, rows);
      case 'phrase':
        return this.ofPhrase(filter, rows);
      case 'fields':
        return this.ofFields(filter, rows);
      case 'perhaps':
        return { passed: this.none(), possible: (await this.judge(filter.operand, rows)).possible };
      case 'hint': {
        const isWorthIt = countEvents(rows) >= this.block.count * FEW_ROWS;
        const possible = isWorthIt ? (await this.judge(filter.operand, rows)).possible : rows.slice();
        return { passed: possible.slice(), possible };
      }
    }
  }

  private async ofAll(operands: readonly RowFilter[], rows: EventSet): Promise<Verdicts> {
    const passed = rows.slice();
    let possible: EventSet = rows.slice();
    for (const operand of operands) {
      const verdicts = await this.judge(operand, possible);
      intersect(passed, verdicts.passed);
      possible = verdicts.possible;
    }
    return { passed, possible };
  }

  private async ofAny(operands: readonly RowFilter[], rows: EventSet): Promise<Verdicts> {
    const [passed, possible] = [this.none(), this.none()];
    for (const operand of operands) {
      const verdicts = await this.judge(operand, difference(rows, passed));
      unite(passed, verdicts.passed);
      unite(possible, verdicts.possible);
    }
    return { passed, possible };
  }

  private async ofWord({ needle, units, isHidden, count }: WordFilter, rows: EventSet): Promise<Verdicts> {
    if (count === this.block.count) return { passed: rows.slice(), possible: rows.slice() };
    const passed = intersection(rows, await this.block.find(needle, units));
    const possible = passed.slice();
    if (isHidden) unite(possible, await this.withSkeleton(rows, ({ isEscaped }) => isEscaped));
    return { passed, possible };
  }

  private async ofPhrase({ needle, operand }: RowFilter & { kind: 'phrase' }, rows: EventSet): Promise<Verdicts> {
    const { block } = this;
    const words = (operand.kind === 'and' ? operand.operands : [operand]).filter((word) => word.kind === 'word');
    const units = words[0]?.units.filter((unit) => words.every((word) => word.units.includes(unit))) ?? [];
    const passed = intersection(rows, await block.find(needle, units));
    const mayCross = crossingTest(block, needle, words);
    const doubted = await this.withSkeleton(
      difference(rows, passed),
      (skeleton) => skeleton.isEscaped || mayCross(skeleton),
    );
    const { possible } = await this.judge(operand, doubted);
    unite(possible, passed);
    return { passed, possible };
  }

  private async ofFields({ part, operand }: RowFilter & { kind: 'fields' }, rows: EventSet): Promise<Verdicts> {
    const test = this.tests.at(part);
    const hasFewWords = !passesAll(operand) && countTests(operand) <= FEW_WORDS;
    const first = hasFewWords ? undefined : await test.judge(this, rows, true);
    const left = first ? difference(rows, first.judged) : rows;
    if (first && isEmpty(left)) return { passed: first.passed, possible: first.passed.slice() };
    const possible = await this.narrowed(left, operand, test);
    if (!first && this.rebuildsMatches && countEvents(possible) <= FEW_EVENTS) return { passed: this.none(), possible };
    const { passed, judged } = await test.judge(this, possible, false);
    subtract(possible, judged);
    if (first) unite(passed, first.passed);
    unite(possible, passed);
    return { passed, possible };
  }

  /** Drops the rows that lack the words of a test of fields, unless reading them all would cost less. */
  private async narrowed(rows: EventSet, operand: RowFilter, test: FieldsTest): Promise<EventSet> {
    const count = countEvents(rows);
    const words = passesAll(operand) && count > ROWS_WORTH_LOOK_UP ? await this.lookUp(test.query) : operand;
    const tests = countTests(words);
    return tests > FEW_WORDS && count < tests * ROWS_PER_WORD ? rows.slice() : (await this.apply(words, rows)).possible;
  }

  private async withSkeleton(rows: EventSet, test: (skeleton: Skeleton) => boolean): Promise<EventSet> {
    const { block } = this;
    const picks = block.skeletons.map(test);
    return picks.includes(true) ? block.rowsWhere(rows, await block.skeletonIds(), (id) => picks[id]) : this.none();
  }

  private none(): EventSet {
    return noEvents(this.block.count);
  }
}
