/** Bitwise functions, of whole numbers from 0 to 2^53 - 1. Anything else gives null. */

import { type FunctionDefinition, ofList } from '../function.js';
import { asNumber } from '../operand.js';

const ALL_BITS = 2n ** 53n - 1n;

export const BIT_FUNCTIONS: readonly FunctionDefinition[] = [
  ofBits('bit_and(X, Y, ...)', 'The bits that all of the numbers have.', (all) => all.reduce((x, y) => x & y)),
  ofBits('bit_or(X, Y, ...)', 'The bits that any of the numbers has.', (all) => all.reduce((x, y) => x | y)),
  ofBits('bit_xor(X, Y, ...)', 'The bits that an odd number of them have.', (all) => all.reduce((x, y) => x ^ y)),
  ofBits(
    'bit_not(X, [MASK])',
    'The bits of the mask, 53 by default, that X lacks.',
    ([x, mask = ALL_BITS]) => ~x & mask,
  ),
  ofBits('bit_shift_left(X, PLACES)', 'Shifts left, and drops what passes 53 bits.', ([x, places]) =>
    places > 53n ? 0n : (x << places) & ALL_BITS,
  ),
  ofBits('bit_shift_right(X, PLACES)', 'Shifts right.', ([x, places]) => x >> places),
];

function ofBits(syntax: string, summary: string, compute: (numbers: bigint[]) => bigint): FunctionDefinition {
  return ofList('number', syntax, summary, (data) => {
    const numbers = data.map((datum) => asNumber(datum) ?? -1);
    return numbers.every((number) => Number.isSafeInteger(number) && number >= 0)
      ? Number(compute(numbers.map(BigInt)))
      : undefined;
  });
}
