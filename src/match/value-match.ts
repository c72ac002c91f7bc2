/** The test of one field value against the right side of a comparison. */

import type * as Addresses from 'ipaddr.js';
import { requirePackage } from '../base/package.js';
import { compareText, parseNumber } from '../base/text.js';
import { LEVELS, type Level, levelNamed } from '../formats/level/names.js';
import { foldCase } from '../terms/tokenizer.js';
import type { FieldTest } from './clause.js';

export type ValueTest = (value: string) => boolean;

/** The whole value must fit the pattern, in which `*` stands for anything. Case counts. */
export function wildcardTest(pattern: string): ValueTest {
  const [first, ...middle] = pattern.split('*');
  const final = middle.pop();
  if (final === undefined) return (value) => value === pattern;
  return (value) => {
    if (!value.startsWith(first)) return false;
    let at = first.length;
    for (const part of middle) {
      at = value.indexOf(part, at);
      if (at < 0) return false;
      at += part.length;
    }
    return value.length - final.length >= at && value.endsWith(final);
  };
}

type Address = Addresses.IPv4 | Addresses.IPv6;

let loaded: typeof Addresses | undefined;

/** Loaded on first use, because few searches name a subnet. */
function addresses(): typeof Addresses {
  loaded ??= requirePackage<typeof Addresses>('ipaddr.js');
  return loaded;
}

/** Returns undefined unless the text is a subnet such as 10.0.0.0/8 or 2001:db8::/32. */
export function parseSubnet(text: string): [address: Address, bits: number] | undefined {
  if (!/^(?:\d+(?:\.\d+){3}|[\da-f]*:[\da-f:.]+)\/\d+$/i.test(text)) return undefined;
  return addresses().isValidCIDR(text) ? addresses().parseCIDR(text) : undefined;
}

/** Returns no address if the text is not one, and both forms of an IPv4 address that is mapped into IPv6. */
export function parseAddress(text: string): Address[] {
  const { IPv4, IPv6 } = addresses();
  // The library would also take "12345" and "0x7f.1" for addresses.
  if (!text.includes(':')) return IPv4.isValidFourPartDecimal(text) ? [IPv4.parse(text)] : [];
  if (!IPv6.isValid(text)) return [];
  const address = IPv6.parse(text);
  return address.isIPv4MappedAddress() ? [address, address.toIPv4Address()] : [address];
}

export function subnetTest(subnet: string): ValueTest | undefined {
  const range = parseSubnet(subnet);
  if (!range) return undefined;
  return (value) => parseAddress(value).some((address) => address.kind() === range[0].kind() && address.match(range));
}

/** `level>=warn` compares by severity. Undefined for any other test. */
export function severityTest({ field, comparison, value }: FieldTest): ValueTest | undefined {
  const wanted = (field === 'level' || field === '_level') && /^[<>]/.test(comparison) && levelNamed(value);
  if (!wanted) return undefined;
  const rankOf = (level: Level): string => String(LEVELS.indexOf(level));
  const compares = valueTest({ comparison, value: rankOf(wanted), matchCase: false });
  return (word) => {
    const level = levelNamed(word);
    return level !== undefined && compares(rankOf(level));
  };
}

export function valueTest({ comparison, value: wanted, matchCase }: Omit<FieldTest, 'kind' | 'field'>): ValueTest {
  if (comparison === '=' || comparison === '!=') {
    const fits = wildcardTest(matchCase ? wanted : foldCase(wanted));
    const inSubnet = subnetTest(wanted);
    const equals: ValueTest = (value) => fits(matchCase ? value : foldCase(value)) || inSubnet?.(value) === true;
    return comparison === '=' ? equals : (value) => !equals(value);
  }
  const wantedNumber = parseNumber(wanted);
  const sign = comparison[0] === '<' ? -1 : 1;
  return (value) => {
    const number = wantedNumber === undefined ? undefined : parseNumber(value);
    const order =
      number === undefined ? compareText(value, wanted) : compareNumbers(number, wantedNumber as number, value, wanted);
    return order * sign > 0 || (order === 0 && comparison.length === 2);
  };
}

/** Ids above 2^53 can differ and yet be the same double. */
export function compareNumbers(a: number, b: number, aText: string, bText: string): number {
  const areLongIntegers = a === b && !Number.isSafeInteger(a) && /^-?\d+$/.test(aText) && /^-?\d+$/.test(bText);
  return areLongIntegers ? Number(BigInt(aText) - BigInt(bText)) : a - b;
}
