/** `printf`, by the rules of C. It gives null if a value is missing, or a numeric directive gets a non-number. */

import { checkLength } from '../limits.js';
import { fixedText, withCommas } from '../numbers.js';
import { asInteger, asNumber, asText, type Datum } from '../operand.js';

const DIRECTIVE = /%([-+ #0']*)(\*|\d*)(?:\.(\*|\d*))?[hlL]{0,2}([diuoxXfFeEgGscz%])/g;
const RADIXES: Readonly<Record<string, number>> = { d: 10, i: 10, u: 10, o: 8, x: 16 };
/** The highest precision that `toFixed` and `toExponential` accept. */
const MAX_PRECISION = 100;

interface Directive {
  readonly flags: string;
  readonly width: number;
  readonly precision: number | undefined;
  readonly letter: string;
}

export function printf([format, ...data]: readonly Datum[]): Datum {
  let isNull = false;
  let length = 0;
  const size = (text: string): number => (text === '*' ? (asInteger(data.shift()) ?? 0) : Number(text));
  const result = asText(format)?.replace(
    DIRECTIVE,
    (_, flags: string, width: string, precision: string | undefined, letter: string) => {
      if (letter === '%') return '%';
      const [wide, precise] = [size(width), precision === undefined ? -1 : size(precision)];
      length += Math.max(Math.abs(wide), precise);
      checkLength(length);
      const directive = {
        flags: wide < 0 ? `-${flags}` : flags,
        width: Math.abs(wide),
        precision: precise < 0 ? undefined : precise,
        letter,
      };
      const text = ('scz'.includes(letter) ? writeText : writeNumber)(data.shift(), directive);
      isNull ||= text === undefined;
      return text ?? '';
    },
  );
  return isNull ? undefined : result;
}

function pad(text: string, { flags, width }: Directive): string {
  const padding = ' '.repeat(Math.max(width - [...text].length, 0));
  return flags.includes('-') ? text + padding : padding + text;
}

function writeText(datum: Datum, directive: Directive): string | undefined {
  const isCharacter = directive.letter === 'c';
  const code = isCharacter ? (asInteger(datum) ?? -1) : -1;
  const text = code >= 0 && code <= 0x10ffff ? String.fromCodePoint(code) : asText(datum);
  return text === undefined
    ? undefined
    : pad([...text].slice(0, isCharacter ? 1 : directive.precision).join(''), directive);
}

function writeNumber(datum: Datum, directive: Directive): string | undefined {
  const number = asNumber(datum);
  if (number === undefined) return undefined;
  const { flags, width, precision, letter } = directive;
  const kind = letter.toLowerCase();
  const radix = RADIXES[kind];
  const digits = radix
    ? BigInt(Math.trunc(Math.abs(number)))
        .toString(radix)
        .padStart(precision ?? 0, '0')
    : decimalDigits(Math.abs(number), kind, Math.min(precision ?? 6, MAX_PRECISION), flags.includes('#'));
  const sign =
    (radix ? Math.trunc(number) : number) < 0 ? '-' : flags.includes('+') ? '+' : flags.includes(' ') ? ' ' : '';
  const prefix = sign + (flags.includes('#') && number !== 0 ? (kind === 'x' ? '0x' : kind === 'o' ? '0' : '') : '');
  const fillsWithZeros = flags.includes('0') && !flags.includes('-') && !(radix && precision !== undefined);
  const text =
    prefix +
    (flags.includes("'") ? withCommas(digits) : digits).padStart(fillsWithZeros ? width - prefix.length : 0, '0');
  return pad(letter === kind ? text : text.toUpperCase(), directive);
}

function decimalDigits(size: number, kind: string, precision: number, keepsZeros: boolean): string {
  if (kind === 'f') return size < 1e21 ? size.toFixed(precision) : fixedText(size, precision);
  if (kind === 'e') return size.toExponential(precision).replace(/(?<=e.)\d$/, '0$&');
  const decimals = Math.max(precision - 1, 0);
  const exponent = Number(size.toExponential(decimals).split('e')[1]);
  const text =
    exponent < -4 || exponent > decimals
      ? decimalDigits(size, 'e', decimals, keepsZeros)
      : decimalDigits(size, 'f', Math.min(decimals - exponent, MAX_PRECISION), keepsZeros);
  return keepsZeros || !text.includes('.') ? text : text.replace(/\.?0*(?=e|$)/, '');
}
