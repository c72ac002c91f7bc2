/** Functions of numbers. A result that is not finite is null. */

import { compareText, parseNumber } from '../../../base/text.js';
import { define, type FunctionDefinition, ofList, ofNumbers, ofValues } from '../function.js';
import { add, divide, fixedText, numberValue } from '../numbers.js';
import { asInteger, asNumber, asTexts, type Datum } from '../operand.js';
import { significant } from './significant.js';

/** A double has no significant digits beyond this many decimals. */
const MAX_DECIMALS = 340;

export const MATHS_FUNCTIONS: readonly FunctionDefinition[] = [
  ofValues(
    'number',
    'round(X, [DECIMALS])',
    'Rounds, halves away from zero, and keeps the zeros: round(10, 2) is 10.00.',
    round,
    [undefined, 0],
  ),
  ofNumbers('floor(X)', 'Rounds down.', Math.floor),
  ofNumbers('ceiling(X)', 'Rounds up.', Math.ceil),
  ofNumbers('ceil(X)', 'The same as ceiling.', Math.ceil),
  ofNumbers('abs(X)', 'The number without its sign.', Math.abs),
  ofNumbers('sqrt(X)', 'The square root.', Math.sqrt),
  ofNumbers('pow(X, Y)', 'X to the power of Y.', power),
  ofNumbers('exp(X)', 'e to the power of X.', Math.exp),
  ofNumbers('ln(X)', 'The natural logarithm.', Math.log),
  ofNumbers('log(X, [BASE])', 'The logarithm, to base 10 by default.', logarithm, 10),
  ofNumbers(
    'exact(X)',
    'The number itself, since arithmetic is never rounded to the precision of its inputs.',
    (x) => x,
  ),
  define('number', 'sigfig(X)', 'Rounds a calculation to the precision of its least precise decimal input.', ([x]) =>
    significant(x),
  ),
  ofValues('number', 'pi()', 'The ratio of a circle to its diameter.', () => Math.PI),
  ofValues('number', 'random()', 'A whole number from 0 to 2^31 - 1.', () => Math.floor(Math.random() * 2 ** 31)),
  ofList('any', 'min(VALUE, ...)', 'The least value. Numbers rank below text.', (data) => extreme(data, -1)),
  ofList('any', 'max(VALUE, ...)', 'The greatest value. Text ranks above numbers.', (data) => extreme(data, 1)),
  ofList('number', 'sum(X, ...)', 'The sum of those values that are numbers.', (data) => total(data, () => 1)),
  ofList('number', 'avg(X, ...)', 'The mean of those values that are numbers.', (data) =>
    total(data, (count) => count),
  ),
];

export const TRIGONOMETRY_FUNCTIONS: readonly FunctionDefinition[] = [
  ofNumbers('sin(X)', 'The sine of an angle in radians.', Math.sin),
  ofNumbers('cos(X)', 'The cosine of an angle in radians.', Math.cos),
  ofNumbers('tan(X)', 'The tangent of an angle in radians.', Math.tan),
  ofNumbers('asin(X)', 'The arc sine, in radians.', Math.asin),
  ofNumbers('acos(X)', 'The arc cosine, in radians.', Math.acos),
  ofNumbers('atan(X)', 'The arc tangent, in radians.', Math.atan),
  ofNumbers('atan2(Y, X)', 'The angle of the point (X, Y), in radians.', Math.atan2),
  ofNumbers('sinh(X)', 'The hyperbolic sine.', Math.sinh),
  ofNumbers('cosh(X)', 'The hyperbolic cosine.', Math.cosh),
  ofNumbers('tanh(X)', 'The hyperbolic tangent.', Math.tanh),
  ofNumbers('asinh(X)', 'The inverse hyperbolic sine.', Math.asinh),
  ofNumbers('acosh(X)', 'The inverse hyperbolic cosine.', Math.acosh),
  ofNumbers('atanh(X)', 'The inverse hyperbolic tangent.', Math.atanh),
  ofNumbers('hypot(X, Y)', 'The square root of the sum of the squares.', Math.hypot),
];

function round(datum: Datum, places: Datum): Datum {
  const number = asNumber(datum);
  const decimals = asInteger(places);
  if (number === undefined || decimals === undefined || Math.abs(decimals) > MAX_DECIMALS) return undefined;
  return decimals === 0 ? numberValue(Math.sign(number) * Math.round(Math.abs(number))) : fixedText(number, decimals);
}

/** Powers of ten are parsed from text, because V8's `**` gets the last digit of some wrong, such as 10 ** -5. */
function power(x: number, y: number): number {
  return x === 10 && Number.isSafeInteger(y) ? Number(`1e${y}`) : x ** y;
}

/** Snaps to a whole result where that is exact. Dividing two logarithms would miss some, such as log(125, 5). */
function logarithm(x: number, base: number): number {
  const result = base === 10 ? Math.log10(x) : Math.log2(x) / Math.log2(base);
  return base <= 0 ? Number.NaN : base ** Math.round(result) === x ? Math.round(result) : result;
}

function extreme(data: readonly Datum[], direction: 1 | -1): Datum {
  const order = (a: string, b: string): number => {
    const [x = Number.POSITIVE_INFINITY, y = Number.POSITIVE_INFINITY] = [parseNumber(a), parseNumber(b)];
    return x === y ? compareText(a, b) : x - y;
  };
  const texts = data.flatMap(asTexts);
  return texts.reduce((best, text) => (order(text, best) * direction > 0 ? text : best), texts[0]);
}

function total(data: readonly Datum[], divisor: (count: number) => number): Datum {
  const numbers = data.flatMap(asTexts).flatMap((text) => parseNumber(text) ?? []);
  return numbers.length === 0 ? undefined : numberValue(divide(numbers.reduce(add), divisor(numbers.length)));
}
