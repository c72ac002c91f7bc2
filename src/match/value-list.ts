/** Finds which of many values, wildcard patterns and subnets a field's value may equal, without trying each. */

import { foldCase } from '../terms/tokenizer.js';
import { PatternIndex } from './pattern-index.js';
import { parseAddress, parseSubnet, type ValueTest, valueTest } from './value-match.js';

export class ValueList {
  /** The numbers of the entries without a wildcard, by their folded text. */
  private readonly plain = new Map<string, number | number[]>();
  /** The numbers of the subnets, by the kind and length of their prefix, and then by that prefix. */
  private readonly subnets = new Map<string, { kind: string; bits: number; numbers: Map<string, number | number[]> }>();
  private readonly wildcards: number[] = [];
  private readonly index: PatternIndex | undefined;

  constructor(entries: readonly string[]) {
    entries.forEach((entry, number) => {
      if (entry.includes('*')) this.wildcards.push(number);
      else addNumber(this.plain, foldCase(entry), number);
      const [address, bits = 0] = parseSubnet(entry) ?? [];
      if (!address) return;
      const kind = address.kind();
      const group = this.subnets.get(kind + bits) ?? { kind, bits, numbers: new Map() };
      this.subnets.set(kind + bits, group);
      addNumber(group.numbers, prefixOf(address.toByteArray(), bits), number);
    });
    if (this.wildcards.length > 0) this.index = new PatternIndex(this.wildcards.map((i) => foldCase(entries[i])));
  }

  /**
   * Tests, by its number, every entry that the value may equal. It stops at the first that passes. An entry without a
   * wildcard is tested only if the value does equal it, in some letter case.
   */
  some(value: string, test: (number: number) => boolean): boolean {
    const folded = foldCase(value);
    if (passes(this.plain.get(folded), test) || this.index?.some(folded, (i) => test(this.wildcards[i]))) return true;
    for (const address of this.subnets.size > 0 ? parseAddress(value) : []) {
      const bytes = address.toByteArray();
      for (const { kind, bits, numbers } of this.subnets.values())
        if (kind === address.kind() && passes(numbers.get(prefixOf(bytes, bits)), test)) return true;
    }
    return false;
  }
}

/** Whether a value equals any of the entries, by the rules of `=`. */
export function anyEqualsTest(entries: readonly string[]): ValueTest {
  const list = new ValueList(entries);
  const tests = entries.map((value) => valueTest({ comparison: '=', value, matchCase: false }));
  return (value) => list.some(value, (number) => tests[number](value));
}

/** Most keys have one number, which is kept without an array. */
function addNumber(numbers: Map<string, number | number[]>, key: string, number: number): void {
  const known = numbers.get(key);
  if (typeof known === 'object') known.push(number);
  else numbers.set(key, known === undefined ? number : [known, number]);
}

function passes(numbers: number | readonly number[] | undefined, test: (number: number) => boolean): boolean {
  return typeof numbers === 'number' ? test(numbers) : (numbers?.some(test) ?? false);
}

function prefixOf(bytes: readonly number[], bits: number): string {
  return String.fromCharCode(...bytes.slice(0, bits >> 3), (bytes[bits >> 3] ?? 0) >> (8 - (bits & 7)));
}
