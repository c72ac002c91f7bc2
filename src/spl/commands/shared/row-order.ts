/** Parses and applies the sort order of `sort` and `dedup sortby`. A row that lacks a field always sorts last. */

import type * as Addresses from 'ipaddr.js';
import { requirePackage } from '../../../base/package.js';
import type { Arguments } from '../../parse/arguments.js';
import { addressKey, automaticKey, compareKeys, KINDS, numberKey, type SortKey } from '../../rows/compare.js';
import { type Row, textOf, type Value } from '../../rows/row.js';

export type RowKeys = readonly (SortKey | undefined)[];

interface Criterion {
  readonly field: string;
  readonly sign: number;
  readonly keyOf: (value: Value) => SortKey;
}

const SIGN = /[+-]/y;
const TYPED = /(auto|num|str|ip)\(/iy;
const LAST_WORD_DESC = /d(?:esc)?\s*(?=[|\]]|$)/iy;

const textKey = (value: Value): SortKey => ({ kind: KINDS.text, number: 0, text: textOf(value) });

/** The key for each sort type. A value that is not of the type sorts as text, after those that are. */
const KEY_MAKERS: Readonly<Record<string, Criterion['keyOf']>> = {
  auto: automaticKey,
  str: textKey,
  num: (value) => numberKey(textOf(value)) ?? textKey(value),
  ip: (value) => addressKey(textOf(value)) ?? ipv6Key(textOf(value)) ?? textKey(value),
};

export class RowOrder {
  readonly fields: readonly string[];

  private constructor(private readonly criteria: readonly Criterion[]) {
    this.fields = criteria.map(({ field }) => field);
  }

  /** Reads sort criteria up to the end of the command. */
  static parse(args: Arguments): RowOrder {
    const { cursor } = args;
    const criteria: Criterion[] = [];
    do {
      args.next();
      const sign = cursor.match(SIGN)?.[0] === '-' ? -1 : 1;
      const type = cursor.match(TYPED)?.[1].toLowerCase();
      const open = cursor.position - 1;
      const field = args.required('a field');
      if (type) cursor.close(')', open);
      criteria.push({ field, sign, keyOf: KEY_MAKERS[type ?? 'auto'] });
      // A final "d" or "desc" reverses the whole order. After a comma it would be a field's name.
      if (cursor.match(LAST_WORD_DESC))
        return new RowOrder(criteria.map((criterion) => ({ ...criterion, sign: -criterion.sign })));
    } while (!args.atEnd());
    return new RowOrder(criteria);
  }

  keysOf(row: Row): RowKeys {
    return this.criteria.map(({ field, keyOf }) => {
      const value = row.get(field);
      return value === undefined ? undefined : keyOf(value);
    });
  }

  compare(aKeys: RowKeys, bKeys: RowKeys): number {
    for (let i = 0; i < aKeys.length; i++) {
      const a = aKeys[i];
      const b = bKeys[i];
      const order = a && b ? compareKeys(a, b) * this.criteria[i].sign : Number(!a) - Number(!b);
      if (order !== 0) return order;
    }
    return 0;
  }
}

function ipv6Key(text: string): SortKey | undefined {
  if (!text.includes(':')) return undefined;
  const { IPv6 } = requirePackage<typeof Addresses>('ipaddr.js');
  if (!IPv6.isValid(text)) return undefined;
  return { kind: KINDS.address, number: 2 ** 32, text: Buffer.from(IPv6.parse(text).toByteArray()).toString('hex') };
}
