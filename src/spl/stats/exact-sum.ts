/**
 * A sum that rounds only when it is read, so that the order of its terms does not matter. Whole numbers and short
 * decimals, which are nearly all that logs hold, are added as plain integers.
 */

import { type Decimal, decimalOf, plus, quotient, times, toNumber, ZERO } from './decimal.js';

/** The total is `whole` + `millionths` / 1e6 + `rest`. */
export interface ExactSum {
  whole: number;
  millionths: number;
  rest: Decimal;
}

/** Two integers below this add up exactly. */
const FAST_LIMIT = 1e15;

export function emptySum(): ExactSum {
  return { whole: 0, millionths: 0, rest: ZERO };
}

export function addTerm(sum: ExactSum, term: number): void {
  if (Number.isInteger(term) && Math.abs(term) < FAST_LIMIT) {
    addParts(sum, term, 0);
    return;
  }
  const millionths = Math.round(term * 1e6);
  if (Math.abs(millionths) < FAST_LIMIT && millionths / 1e6 === term) addParts(sum, 0, millionths);
  else sum.rest = plus(sum.rest, decimalOf(term));
}

export function addSquare(sum: ExactSum, term: number): void {
  const thousandths = Math.round(term * 1e3);
  if (Number.isInteger(term) && term * term < FAST_LIMIT) addParts(sum, term * term, 0);
  else if (thousandths / 1e3 === term && thousandths ** 2 < FAST_LIMIT) addParts(sum, 0, thousandths ** 2);
  else {
    const decimal = decimalOf(term);
    sum.rest = plus(sum.rest, times(decimal, decimal));
  }
}

export function addSum(sum: ExactSum, other: ExactSum): void {
  addParts(sum, other.whole, other.millionths);
  if (other.rest.digits !== 0n) sum.rest = plus(sum.rest, other.rest);
}

function addParts(sum: ExactSum, whole: number, millionths: number): void {
  sum.whole += whole;
  sum.millionths += millionths;
  if (Math.abs(sum.whole) < FAST_LIMIT && Math.abs(sum.millionths) < FAST_LIMIT) return;
  sum.rest = exactTotal(sum);
  sum.whole = 0;
  sum.millionths = 0;
}

export function exactTotal({ whole, millionths, rest }: ExactSum): Decimal {
  return plus(plus(rest, decimalOf(whole)), { digits: BigInt(millionths), exponent: -6 });
}

export function total(sum: ExactSum): number | undefined {
  return isWhole(sum) ? sum.whole : toNumber(exactTotal(sum));
}

export function mean(sum: ExactSum, count: number): number | undefined {
  return isWhole(sum) ? sum.whole / count : quotient(exactTotal(sum), decimalOf(count));
}

function isWhole(sum: ExactSum): boolean {
  return sum.millionths === 0 && sum.rest.digits === 0n;
}
