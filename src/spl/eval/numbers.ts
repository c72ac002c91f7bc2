/**
 * Decimal-exact arithmetic, and formatting of numbers without an exponent.
 *
 * Decimals are scaled to whole numbers where a double can hold those, so 0.1 + 0.2 is 0.3, and the difference of two
 * times is exact to the microsecond. Anything else is plain floating point.
 */

const MAX_SCALE = 1e15;

/** Converts a result to a value: null if it is not finite, and plain text if JavaScript would print an exponent. */
export function numberValue(number: number): number | string | undefined {
  const size = Math.abs(number);
  if (size < 1e21 && size >= 1e-6) return number;
  if (size === 0) return 0;
  return Number.isFinite(size) ? plainText(number) : undefined;
}

function plainText(number: number): string {
  const [mantissa, exponent] = Math.abs(number).toExponential().split('e');
  return (number < 0 ? '-' : '') + withPoint(mantissa.replace('.', ''), Number(exponent) + 1);
}

/** Inserts a decimal point after `point` digits, and pads with zeros if that is beyond either end. */
function withPoint(digits: string, point: number): string {
  if (point <= 0) return `0.${'0'.repeat(-point)}${digits}`;
  return point >= digits.length ? digits.padEnd(point, '0') : `${digits.slice(0, point)}.${digits.slice(point)}`;
}

/** Rounds the decimal form, halves away from zero, and keeps zeros. To 2 places, 1.005 is 1.01 and 10 is 10.00. */
export function fixedText(number: number, decimals: number): string {
  const [mantissa, exponent] = Math.abs(number).toExponential().split('e');
  const digits = mantissa.replace('.', '');
  const kept = Number(exponent) + 1 + decimals;
  const units = kept < 0 ? 0n : BigInt(digits.slice(0, kept).padEnd(kept, '0')) + (digits[kept] >= '5' ? 1n : 0n);
  if (units === 0n && decimals <= 0) return '0';
  const text = String(units);
  return (number < 0 && units > 0n ? '-' : '') + withPoint(text, text.length - decimals);
}

/** Adds thousands separators: "1234567.5" becomes "1,234,567.5". */
export function withCommas(text: string): string {
  return text.replace(/\d+/, (whole) => whole.replace(/\B/g, (_, at) => ((whole.length - at) % 3 === 0 ? ',' : '')));
}

/** The smallest power of ten that makes the number whole, or NaN if none does so exactly. */
function scaleOf(number: number): number {
  for (let scale = 1; scale <= MAX_SCALE && Math.abs(number * scale) < 2 ** 51; scale *= 10) {
    if (Math.round(number * scale) / scale === number) return scale;
  }
  return Number.NaN;
}

type Operation = (a: number, b: number) => number;

/** Builds an operation that calls `scaled` with both numbers scaled to integers, or `plain` if they cannot be. */
function decimalOperation(plain: Operation, scaled: (a: number, b: number, scale: number) => number): Operation {
  return (a, b) => {
    if (Number.isInteger(a) && Number.isInteger(b)) return plain(a, b);
    const scale = Math.max(scaleOf(a), scaleOf(b));
    const fits = Math.max(Math.abs(a), Math.abs(b)) * scale < 2 ** 51;
    return fits ? scaled(Math.round(a * scale), Math.round(b * scale), scale) : plain(a, b);
  };
}

export const add: Operation = decimalOperation(
  (a, b) => a + b,
  (a, b, scale) => (a + b) / scale,
);

export const subtract: Operation = (a, b) => add(a, -b);

export const divide: Operation = decimalOperation(
  (a, b) => a / b,
  (a, b) => a / b,
);

export const remainder: Operation = decimalOperation(
  (a, b) => a % b,
  (a, b, scale) => (a % b) / scale,
);

export function multiply(a: number, b: number): number {
  if (Number.isInteger(a) && Number.isInteger(b)) return a * b;
  const aScale = scaleOf(a);
  const bScale = scaleOf(b);
  const product = Math.round(a * aScale) * Math.round(b * bScale);
  return Number.isSafeInteger(product) && aScale * bScale <= MAX_SCALE ? product / (aScale * bScale) : a * b;
}
