/** Reads a derived field from a block's columns. A rule is worked out once for each combination of its inputs. */

import { idsAt, type RowIds } from '../../bucket/columns.js';
import { difference, type EventSet, isEmpty, noEvents, unite } from '../../bucket/event-set.js';
import type { Value } from '../../fields/event-fields.js';
import {
  type Computed,
  type Derivation,
  type FieldSet,
  type FirstOf,
  isScoped,
  type Within,
} from '../../knowledge/derivation.js';
import { type FieldVector, type OpenBlock, readVector, readVectors, type VectorSource } from './field-vectors.js';

/** Undefined means that none of the rows has the field. */
type Found = FieldVector | undefined;

/** Undefined if any of the fields can be read only from whole events. */
export function vectorSources(fields: FieldSet, names: readonly string[]): VectorSource[] | undefined {
  const derivations = names.map((name) => fields.derivationOf(name));
  return derivations.every(mayHaveColumns) ? derivations.map(sourceOf) : undefined;
}

export function mayHaveColumns(derivation: Derivation): boolean {
  switch (derivation.kind) {
    case 'own':
      return derivation.column !== undefined;
    case 'first':
      return derivation.operands.every(mayHaveColumns);
    case 'within':
      return !derivation.scope.isUnconditional || mayHaveColumns(derivation.inside());
    case 'computed':
      return derivation.inputs.every(mayHaveColumns);
    case 'labels':
      return false;
  }
}

function sourceOf(derivation: Derivation): VectorSource {
  return (open, rows, isCheapOnly) => new DerivedReader(open, isCheapOnly).vector(derivation, rows);
}

class DerivedReader {
  constructor(
    private readonly open: OpenBlock,
    private readonly isCheapOnly: boolean,
  ) {}

  async vector(derivation: Derivation, rows: EventSet): Promise<FieldVector> {
    return (await this.read(derivation, rows)) ?? this.joined([[rows, undefined]]);
  }

  private async read(derivation: Derivation, rows: EventSet): Promise<Found> {
    if (isEmpty(rows)) return undefined;
    switch (derivation.kind) {
      case 'own':
        return derivation.column ? readVector(this.open, derivation.column, rows, this.isCheapOnly) : this.joined([]);
      case 'first':
        return this.ofFirst(derivation, rows);
      case 'within':
        return this.ofWithin(derivation, rows);
      case 'computed':
        return this.ofComputed(derivation, rows);
      case 'labels':
        return this.joined([]);
    }
  }

  private async ofFirst(derivation: FirstOf, rows: EventSet): Promise<Found> {
    const parts: [EventSet, Found][] = [];
    let left = rows;
    let chosen: ReadonlySet<Derivation> | undefined;
    for (const operand of derivation.operands) {
      if (isEmpty(left)) break;
      if (isScoped(operand)) chosen ??= await this.chosen(derivation);
      if (chosen && !chosen.has(operand)) continue;
      const found = await this.read(operand, left);
      if (!found) continue;
      const { proved, ids, values } = found;
      const lacks = (id: number): boolean => values[id] === undefined;
      left = values.includes(undefined)
        ? this.open.block.rowsWhere(proved, ids, lacks)
        : noEvents(this.open.block.count);
      parts.push([difference(proved, left), found]);
    }
    // A lone vector already has the rows that lack the field.
    return parts.length <= 1 ? parts[0]?.[1] : this.joined([...parts, [left, undefined]]);
  }

  /** The operands that can give a value in this block. It asks the lexicon once for each stream, and not each scope. */
  private async chosen({ choiceIn }: FirstOf): Promise<Set<Derivation>> {
    const chosen = new Set<Derivation>();
    for (const stream of (await this.open.block.streams()).streams) {
      const { words, withWord, withoutWord } = choiceIn(stream);
      for (const operand of (await this.open.mayHaveAny(words)) ? withWord : withoutWord) chosen.add(operand);
    }
    return chosen;
  }

  private async ofWithin({ scope, inside, outside }: Within, rows: EventSet): Promise<Found> {
    const { passed, possible } = await this.open.rowsIn(scope, rows);
    if (isEmpty(possible)) return outside && this.read(outside, rows);
    const others = difference(rows, possible);
    const inner = isEmpty(passed) ? undefined : await this.read(inside(), passed);
    if (inner && isEmpty(others)) return inner;
    const outer = outside && (await this.read(outside, others));
    return this.joined([
      [inner?.proved ?? passed, inner],
      [outer?.proved ?? others, outer],
    ]);
  }

  private async ofComputed({ inputs, compute }: Computed, rows: EventSet): Promise<FieldVector> {
    const { rows: proved, vectors } = await readVectors(this.open, inputs.map(sourceOf), rows, this.isCheapOnly);
    if (isEmpty(proved)) return this.joined([]);
    const keys = vectors.map(({ ids }) => ids);
    const { ids, firsts } = this.open.block.group(proved, keys);
    const columns = vectors.map((vector) => idsAt(vector.ids, firsts));
    const valueAt = (group: number): Value | undefined =>
      compute(vectors.map(({ values }, i) => values[columns[i][group]]));
    return { proved, ids, values: Array.from(firsts, (_, group) => valueAt(group)) };
  }

  /** One vector of several, each of which gives some rows. No other row is proved. */
  private joined(parts: readonly (readonly [EventSet, Found])[]): FieldVector {
    const { block } = this.open;
    const proved = noEvents(block.count);
    const values: (Value | undefined)[] = [];
    let ids: RowIds | undefined;
    for (const [rows, vector] of parts) {
      if (isEmpty(rows)) continue;
      const groups = block.group(rows, vector ? [vector.ids] : [], ids);
      if (vector) for (const id of idsAt(vector.ids, groups.firsts)) values.push(vector.values[id]);
      else values.push(undefined);
      ids = groups.ids;
      unite(proved, rows);
    }
    return { proved, ids: ids ?? block.group(proved, []).ids, values };
  }
}
