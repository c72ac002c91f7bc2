/** Exact arithmetic on numbers as they are written, so that 0.1 + 0.2 is 0.3. */

/** `digits` times ten to the power of `exponent`. */
export interface Decimal {
  readonly digits: bigint;
  readonly exponent: number;
}

export const ZERO: Decimal = { digits: 0n, exponent: 0 };

/** Far more digits than a double holds, so that truncating a quotient there does not change how it rounds. */
const QUOTIENT_DIGITS = 60;

const powersOfTen: bigint[] = [];

function powerOfTen(exponent: number): bigint {
  powersOfTen[exponent] ??= 10n ** BigInt(exponent);
  return powersOfTen[exponent];
}

/** The shortest decimal that parses back to this finite number. */
export function decimalOf(number: number): Decimal {
  if (Number.isSafeInteger(number)) return { digits: BigInt(number), exponent: 0 };
  const [mantissa, exponent = '0'] = String(number).split('e');
  const [whole, fraction = ''] = mantissa.split('.');
  return { digits: BigInt(whole + fraction), exponent: Number(exponent) - fraction.length };
}

export function plus(a: Decimal, b: Decimal): Decimal {
  if (a.exponent > b.exponent) return plus(b, a);
  return { digits: a.digits + b.digits * powerOfTen(b.exponent - a.exponent), exponent: a.exponent };
}

export function minus(a: Decimal, b: Decimal): Decimal {
  return plus(a, { digits: -b.digits, exponent: b.exponent });
}

export function times(a: Decimal, b: Decimal): Decimal {
  return { digits: a.digits * b.digits, exponent: a.exponent + b.exponent };
}

/** The nearest double, or undefined if the decimal is too large for one. */
export function toNumber({ digits, exponent }: Decimal): number | undefined {
  const number = Number(`${digits}e${exponent}`);
  return Number.isFinite(number) ? number : undefined;
}

export function quotient(a: Decimal, b: Decimal): number | undefined {
  if (b.digits === 0n) return undefined;
  const digits = (a.digits * powerOfTen(QUOTIENT_DIGITS)) / b.digits;
  return toNumber({ digits, exponent: a.exponent - b.exponent - QUOTIENT_DIGITS });
}

export function difference(a: number, b: number): number | undefined {
  if (Number.isSafeInteger(a) && Number.isSafeInteger(b)) return a - b;
  return toNumber(minus(decimalOf(a), decimalOf(b)));
}
