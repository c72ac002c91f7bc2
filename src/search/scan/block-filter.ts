/**
 * Applies a row filter to a block's columns.
 *
 * Invariant: a row passes only if the matcher would accept it, and fails only if the matcher would not. Any other row is
 * left in doubt.
 */

import type { ColumnBlock } from '../../bucket/columns.js';
import { countEvents, type EventSet, intersect, noEvents, subtract, unite } from '../../bucket/event-set.js';
import { countTests, type RowFilter, type WordFilter } from '../prune/row-filter.js';
import { within } from './field-vectors.js';
import type { FieldsTest } from './fields-test.js';

/** `possible` has the rows that pass, and those that are in doubt. */
export interface Verdicts {
  readonly passed: EventSet;
  readonly possible: EventSet;
}

/** Past this many tests, rebuilding every row for the matcher costs less. */
const MAX_TESTS = 400;
/** Looking for this many words costs less than reading every value of a field. */
const FEW_WORDS = 3;

export class BlockFilter {
  private escaped: EventSet | undefined;

  /** `fieldsTest` gives the part of the clause that has this number. */
  constructor(
    private readonly block: ColumnBlock,
    private readonly index: string,
    private readonly fieldsTest: (part: number) => FieldsTest,
  ) {}

  apply(filter: RowFilter, rows: EventSet): Promise<Verdicts> | Verdicts {
    return countTests(filter) > MAX_TESTS ? { passed: this.none(), possible: rows } : this.judge(filter, rows);
  }

  /** The verdicts are new sets, within `rows`. */
  private async judge(filter: RowFilter, rows: EventSet): Promise<Verdicts> {
    if (countEvents(rows) === 0) return { passed: this.none(), possible: this.none() };
    switch (filter.kind) {
      case 'and':
        return this.ofAll(filter.operands, rows);
      case 'or':
        return this.ofAny(filter.operands, rows);
      case 'not': {
        const { passed, possible } = await this.judge(filter.operand, rows);
        return { passed: without(rows, possible), possible: without(rows, passed) };
      }
      case 'word':
        return this.ofWord(filter, rows);
      case 'phrase':
        return this.ofPhrase(filter, rows);
      case 'fields':
        return this.ofFields(filter, rows);
      case 'perhaps':
      case 'hint': {
        const { possible } = await this.judge(filter.operand, rows);
        return { passed: filter.kind === 'hint' ? possible.slice() : this.none(), possible };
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
      const verdicts = await this.judge(operand, without(rows, passed));
      unite(passed, verdicts.passed);
      unite(possible, verdicts.possible);
    }
    return { passed, possible };
  }

  private async ofWord({ needle, units, isHidden }: WordFilter, rows: EventSet): Promise<Verdicts> {
    const passed = within(rows, await this.block.find(needle, units));
    const possible = passed.slice();
    if (isHidden) unite(possible, within(rows, await this.escapedRows()));
    return { passed, possible };
  }

  /** A phrase whose ends are in one column cannot cross a value's edge. It may still be in a decoding. */
  private async ofPhrase({ text, ends, operand }: RowFilter & { kind: 'phrase' }, rows: EventSet): Promise<Verdicts> {
    const { block } = this;
    const passed = ends ? within(rows, await block.find({ text }, ends)) : this.none();
    const others = without(rows, passed);
    if (ends && block.isOneColumn(ends)) intersect(others, await this.escapedRows());
    const { possible } = await this.judge(operand, others);
    unite(possible, passed);
    return { passed, possible };
  }

  private async ofFields({ part, operand }: RowFilter & { kind: 'fields' }, rows: EventSet): Promise<Verdicts> {
    const { block, index } = this;
    const test = this.fieldsTest(part);
    const words = countTests(operand);
    const first = words <= FEW_WORDS ? undefined : await test.judge(block, index, rows, true);
    const { possible } = await this.judge(operand, first ? without(rows, first.judged) : rows);
    const { passed, judged } = await test.judge(block, index, possible, false);
    subtract(possible, judged);
    if (first) unite(passed, first.passed);
    unite(possible, passed);
    return { passed, possible };
  }

  private async escapedRows(): Promise<EventSet> {
    const { block } = this;
    const { skeletons } = block;
    this.escaped ??= skeletons.some(({ isEscaped }) => isEscaped)
      ? block.rowsWhere(await block.skeletonIds(), (id) => skeletons[id].isEscaped)
      : this.none();
    return this.escaped.slice();
  }

  private none(): EventSet {
    return noEvents(this.block.count);
  }
}

export function without(rows: EventSet, others: EventSet): EventSet {
  const left = rows.slice();
  subtract(left, others);
  return left;
}
