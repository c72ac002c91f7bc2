/** Functions of multivalues. A single value is a multivalue of one, and a multivalue of none is null. */

import { compareText } from '../../../base/text.js';
import { MICROS_PER_SECOND, toMicros } from '../../../time/calendar.js';
import { addTime, timeUnit } from '../../../time/relative-time.js';
import type { Zone } from '../../../time/zone.js';
import { compilePattern } from '../../regex/index.js';
import { fromValues, type Row, setField } from '../../rows/row.js';
import { define, type FunctionDefinition, ofList, ofValues, prepared } from '../function.js';
import { checkedTexts, checkLength, checkValueCount, MAX_VALUES } from '../limits.js';
import { add, multiply, numberValue } from '../numbers.js';
import { asInteger, asNumber, asText, asTexts, type Datum, type Evaluate } from '../operand.js';

export const MULTIVALUE_FUNCTIONS: readonly FunctionDefinition[] = [
  ofValues(
    'any',
    'split(TEXT, DELIMITER)',
    'Cuts the text at a literal delimiter, or into characters at an empty one.',
    split,
  ),
  ofValues('string', 'mvjoin(VALUES, DELIMITER)', 'The values as one text.', join),
  ofList('any', 'mvappend(VALUES, ...)', 'All of the values, without nulls.', (data) => {
    const lists = data.map(asTexts);
    checkValueCount(lists.reduce((count, { length }) => count + length, 0));
    return checked(lists.flat());
  }),
  ofValues(
    'number',
    'mvcount(VALUES)',
    'The number of values, or null if there are none.',
    (datum) => asTexts(datum).length || undefined,
  ),
  define(
    'any',
    'mvindex(VALUES, FIRST, [LAST])',
    'The values from FIRST to LAST, counted from 0, or back from the end if negative.',
    ([values, first, last]) =>
      (row) => {
        const index = asInteger(first.evaluate(row));
        return slice(asTexts(values.evaluate(row)), index, last ? asInteger(last.evaluate(row)) : index);
      },
  ),
  rearranging('mvdedup(VALUES)', 'The first of each distinct value.', (texts) => [...new Set(texts)]),
  rearranging('mvsort(VALUES)', 'The values in lexicographic order.', (texts) => texts.toSorted(compareText)),
  rearranging('mvreverse(VALUES)', 'The values in reverse order.', (texts) => texts.toReversed()),
  define(
    'number',
    'mvfind(VALUES, REGEX)',
    'The index of the first value that the regex matches, else null.',
    ([values, pcre], call) => {
      const patternFor = prepared(pcre, call, compilePattern);
      return (row) => {
        const pattern = patternFor(row);
        const index = asTexts(values.evaluate(row)).findIndex((text) => pattern?.test(text));
        return index < 0 ? undefined : index;
      };
    },
  ),
  define('any', 'mvfilter(TEST)', 'The values that pass the test, of the one field that it names.', ([test], call) => {
    call.expectTest(0);
    const [field, ...others] = new Set(call.fields[0]);
    if (field === undefined || others.length > 0) call.fail('The test of mvfilter must name exactly one field.', 0);
    return (row) =>
      withEach(row, field, row.get(field), () => (test.evaluate(row) === true ? row.get(field) : undefined));
  }),
  define(
    'any',
    'mvmap(FIELD, EXPRESSION)',
    'The results of the expression, in which the field stands for each of its values.',
    ([values, expression], call) => {
      const field = call.fields[0][0] ?? call.fail('The first argument of mvmap must name a field.', 0);
      return (row) => withEach(row, field, values.evaluate(row), expression.evaluate);
    },
  ),
  ofValues(
    'any',
    'mvzip(LEFT, RIGHT, [DELIMITER])',
    'Joins the values in pairs, with a comma by default, until either side ends.',
    zip,
    [undefined, undefined, ','],
  ),
  define(
    'any',
    'mvrange(START, END, [STEP])',
    'The numbers from START up to but without END. The step may be a span such as "1d".',
    ([start, end, step], { grammar }) =>
      (row) => {
        const [from, to] = [asNumber(start.evaluate(row)), asNumber(end.evaluate(row))];
        return range(from, to, step ? step.evaluate(row) : 1, grammar.context.zone);
      },
  ),
];

function rearranging(
  syntax: string,
  summary: string,
  change: (texts: readonly string[]) => string[],
): FunctionDefinition {
  return ofValues('any', syntax, summary, (datum) => fromValues(change(asTexts(datum))));
}

function checked(texts: readonly string[]): Datum {
  return fromValues(checkedTexts(texts));
}

function split(datum: Datum, at: Datum): Datum {
  const delimiter = asText(at);
  if (delimiter === undefined) return undefined;
  // Splitting can stop here: twice the limit exceeds it even if every character is a surrogate pair.
  const most = 2 * MAX_VALUES + 1;
  return checked(
    asTexts(datum).flatMap((text) => (delimiter === '' ? [...text.slice(0, most)] : text.split(delimiter, most))),
  );
}

function join(datum: Datum, between: Datum): Datum {
  const delimiter = asText(between);
  if (datum === undefined || delimiter === undefined) return undefined;
  const texts = asTexts(datum);
  checkLength(texts.reduce((length, text) => length + text.length + delimiter.length, 0));
  return texts.join(delimiter);
}

/** A last index past the end is clamped, so that `mvindex(f, 0, 9)` gives up to ten values. */
function slice(texts: readonly string[], first: number | undefined, last: number | undefined): Datum {
  if (first === undefined || last === undefined) return undefined;
  const start = first < 0 ? texts.length + first : first;
  const end = last < 0 ? texts.length + last : last;
  return start < 0 || end < start ? undefined : fromValues(texts.slice(start, end + 1));
}

/** Evaluates once for each value, with the field set to that value. The field is restored afterwards. */
function withEach(row: Row, field: string, values: Datum, evaluate: Evaluate): Datum {
  const original = row.get(field);
  let count = 0;
  const results = asTexts(values).flatMap((text) => {
    const result = asTexts(evaluate(row.set(field, text)));
    count += result.length;
    checkValueCount(count);
    return result;
  });
  setField(row, field, original);
  return checked(results);
}

function zip(left: Datum, right: Datum, between: Datum): Datum {
  const delimiter = asText(between);
  const seconds = asTexts(right);
  if (delimiter === undefined) return undefined;
  const firsts = asTexts(left).slice(0, seconds.length);
  return checked(firsts.map((first, i) => first + delimiter + seconds[i]));
}

function range(start: number | undefined, end: number | undefined, step: Datum, zone: Zone): Datum {
  const nth = start === undefined ? undefined : stepper(start, step, zone);
  if (start === undefined || end === undefined || !nth) return undefined;
  const direction = Math.sign(nth(1) - start);
  const texts: string[] = [];
  for (let next = start; (end - next) * direction > 0; next = nth(texts.length))
    checkValueCount(texts.push(String(numberValue(next))));
  return checked(texts);
}

function stepper(start: number, step: Datum, zone: Zone): ((steps: number) => number) | undefined {
  const size = asNumber(step);
  if (size !== undefined) return (steps) => add(start, multiply(steps, size));
  const [, count, name = ''] = /^([+-]?\d+)?([a-z]+)$/i.exec(asText(step) ?? '') ?? [];
  const unit = timeUnit(name);
  return unit && ((steps) => addTime(toMicros(start), steps * Number(count ?? 1), unit, zone) / MICROS_PER_SECOND);
}
