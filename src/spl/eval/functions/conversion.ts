/** Functions that turn one kind of value into another. */

import type * as Addresses from 'ipaddr.js';
import { requirePackage } from '../../../base/package.js';
import { parseNumber } from '../../../base/text.js';
import { SECONDS_PER_DAY } from '../../../time/calendar.js';
import type { Value } from '../../rows/row.js';
import { define, type FunctionDefinition, ofList, ofValues, prepared, refuse } from '../function.js';
import { fixedText, numberValue, withCommas } from '../numbers.js';
import { asInteger, asNumber, asText, type Datum, mapTexts } from '../operand.js';
import { printf } from './printf.js';

type NumberFormat = (number: number, text: string) => string;

const FORMATS: ReadonlyMap<string, NumberFormat> = new Map<string, NumberFormat>([
  ['hex', (number, text) => `${number <= -1 ? '-' : ''}0x${magnitudeOf(number, text).toString(16).toUpperCase()}`],
  ['binary', (number, text) => `${number <= -1 ? '-' : ''}${magnitudeOf(number, text).toString(2)}`],
  [
    'commas',
    (number, text) =>
      withCommas(/^-?[1-9]\d*$/.test(text) ? text : fixedText(number, Number.isInteger(number) ? 0 : 2)),
  ],
  ['duration', duration],
]);

export const CONVERSION_FUNCTIONS: readonly FunctionDefinition[] = [
  define(
    'string',
    'tostring(VALUE, [FORMAT])',
    'The value as text. A number can be written as "hex", "binary", "commas" or "duration".',
    ([{ evaluate }, name], call) => {
      if (!name) return (row) => mapTexts(evaluate(row) ?? 'Null', (text) => text);
      const formatFor = prepared(name, call, formatNamed);
      return (row) => {
        const format = formatFor(row);
        return format && mapTexts(evaluate(row), format);
      };
    },
  ),
  ofValues(
    'number',
    'tonumber(TEXT, [BASE])',
    'The number that the text spells, in a base from 2 to 36, else null.',
    toNumber,
    [undefined, 10],
  ),
  ofValues('number', 'todouble(TEXT, [BASE])', 'The same as tonumber.', toNumber, [undefined, 10]),
  ofValues(
    'number',
    'toint(TEXT, [BASE])',
    'As tonumber, rounded down.',
    (datum, base) => numberValue(Math.floor(asNumber(toNumber(datum, base)) ?? Number.NaN)),
    [undefined, 10],
  ),
  ofValues(
    'boolean',
    'tobool(VALUE)',
    'True for "true" and numbers other than 0, false for "false" and 0, else null.',
    toBoolean,
  ),
  ofList(
    'string',
    'printf(FORMAT, [VALUE], ...)',
    "Formats values as C does, with %s, %d, %.2f, %x, %e, %g and %c. The flag ' adds commas. It gives up to 100 decimals.",
    printf,
  ),
  define(
    'string',
    'ipmask(MASK, ADDRESS)',
    'An IPv4 address with a mask such as "255.255.255.0" applied.',
    ([mask, address]) => {
      const { IPv4 } = requirePackage<typeof Addresses>('ipaddr.js');
      const octetsOf = (text = ''): number[] | undefined =>
        IPv4.isValidFourPartDecimal(text) ? IPv4.parse(text).octets : undefined;
      return (row) => {
        const bits = octetsOf(asText(mask.evaluate(row)));
        if (!bits) return undefined;
        const masked = (octet: number, i: number): number => octet & bits[i];
        return mapTexts(address.evaluate(row), (text) => octetsOf(text)?.map(masked).join('.'));
      };
    },
  ),
];

/** Looks up a format of `tostring`. The result leaves text that is not a number unchanged. */
function formatNamed(name: string): (text: string) => string {
  const format =
    FORMATS.get(name.toLowerCase()) ??
    refuse(`tostring has no format "${name}".`, 'Use "hex", "binary", "commas" or "duration".');
  return (text) => {
    const number = parseNumber(text);
    return number === undefined ? text : format(number, text);
  };
}

/** The absolute integer part. It is read from the text if possible, which may have more digits than a double. */
function magnitudeOf(number: number, text: string): bigint {
  return BigInt(/^\d+$/.test(text) ? text : Math.trunc(Math.abs(number)));
}

/** Formats seconds as HH:MM:SS, with "D+" in front if there are days. Up to six decimals are kept as written. */
function duration(number: number, text: string): string {
  const seconds = Math.floor(Math.abs(number));
  const days = Math.floor(seconds / SECONDS_PER_DAY);
  const clock = [(seconds / 3600) % 24, (seconds / 60) % 60, seconds % 60].map((part) =>
    String(Math.floor(part)).padStart(2, '0'),
  );
  return `${number < 0 ? '-' : ''}${days > 0 ? `${days}+` : ''}${clock.join(':')}${/\.\d{1,6}(?=\d*$)/.exec(text)?.[0] ?? ''}`;
}

function toNumber(datum: Datum, base: Datum): Datum {
  const radix = asInteger(base) ?? 0;
  if (radix < 2 || radix > 36) return undefined;
  return mapTexts(datum, (text) => (radix === 10 ? decimalValue(text) : valueInBase(text, radix)));
}

/** Parses a decimal number. A long integer, such as an id, stays text so that it loses no digits. */
function decimalValue(text: string): Value | undefined {
  const number = parseNumber(text);
  return number === undefined ? undefined : /^-?[1-9]\d{15,}$/.test(text) ? text : numberValue(number);
}

function valueInBase(text: string, radix: number): Value | undefined {
  const [, sign, digits] =
    /^([+-]?)([\da-z]{1,1024})$/i.exec(radix === 16 ? text.replace(/^([+-]?)0x/i, '$1') : text) ?? [];
  const values = Array.from(digits ?? '?', (digit) => Number.parseInt(digit, radix));
  if (values.some(Number.isNaN)) return undefined;
  return decimalValue(sign.replace('+', '') + values.reduce((sum, value) => sum * BigInt(radix) + BigInt(value), 0n));
}

function toBoolean(datum: Datum): Datum {
  const number = asNumber(datum);
  if (number !== undefined) return number !== 0;
  const word = asText(datum)?.toLowerCase();
  return word === 'true' ? true : word === 'false' ? false : undefined;
}
