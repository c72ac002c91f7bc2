import fc from 'fast-check';
import { expect, test } from 'vitest';
import { add, fixedText, multiply, subtract } from '../../../src/spl/eval/numbers.js';
import { runQuery } from '../../support/spl.js';
import { gives, holds, refuses, valueFrom } from './support.js';

gives`
  2+3*4-10/4 => "11.5"
  -(one+1)*-2 => "4"
  10-2-3 => "5"
  -7%4 => "-3"
  1/0 => null
  0*-1 => "0"
  0.1+0.2 => "0.3"
  1.1*1.1 => "1.21"
  0.3/0.1 => "3"
  5.5%0.2 => "0.1"
  1700000000.123456-1700000000.1 => "0.023456"
  1/3 => "0.3333333333333333"
  1e21*10 => "10000000000000000000000"
  -1/10000000 => "-0.0000001"
  1.50 => "1.50"
  12345678901234567890 => "12345678901234567890"
  one+two => "3"
  one+"2" => "12"
  word+one => "abc1"
  word+1 => null
  word*2 => null
  1+2 . 3+4 => "37"
  one.two => "12"
  one."-".1 => "1-1"
  "x".absent => null
  "n".numbers => ["n1","n2","n3"]
  numbers.numbers => null
  numbers+1 => null
  'word'.$word$ => "abcabc"
  "a\"b\\c\d" => "a\"b\\c\\d"
  null => null
  UPPER ( word ) => "ABC"
`;

holds`
  two<10 => true
  two<"10" => false
  one==1.0 => true
  one="1.0" => false
  word="ABC" => false
  word="a*" => false
  word>one => true
  word>1 OR word<1 => false
  word!=1 => true
  absent!="x" => false
  NOT absent="x" => true
  !(one=1) => false
  one=1 OR one=2 AND one=3 => true
  NOT one=1 or one=1 => true
  one=1 XOR two=2 => false
  absent=1 OR one=1 => true
  list="a" => true
  list!="a" => false
  numbers>2 => true
  9007199254740993=9007199254740992 => false
  one IN (1.0, 2) => true
  word in ("x", "abc") => true
  word NOT IN ("x") => true
  word LIKE "a_c" => true
  word NOT LIKE "a%" => false
  if(one=1, true(), false()) => true
  lower("TRUE")=true() => true
`;

refuses`
  1==1 => cannot hold the result of a test
  "1"+1 => text and a number
  "a"*2 => takes numbers
  (1=1)+1 => cannot take a test
  if(word, 1, 2) => A test is needed
  lowr(word) => Did you mean "lower"?
  constructor(1) => no function "constructor"
  if(1=1, 2) => if takes 3 arguments, not 2
  round() => at least 1 argument
  round(1, 2, 3) => at most 2 arguments
  (1+2 => never closed
  'word => never closed
  1+ => A value is needed
  1 y=2 => An operator or a comma
  if(one=1 two=2, 1, 2) => Join tests with AND or OR
  1e999 => too large
  match(word, "(") => never closed
`;

test('an error points at its column', async () => {
  const query = '| makeresults | eval x=1+len(replace(a, "(", ""))';
  await expect(runQuery(query)).rejects.toMatchObject({ location: { query, offset: query.indexOf('replace') } });
});

test('long expressions run, and those past the limits are refused', async () => {
  expect(await valueFrom(`0${'+1'.repeat(2000)}`)).toBe('2000');
  expect(await valueFrom(`if(${'one=0 OR '.repeat(20_000)}one=1, 1, 0)`)).toBe('1');
  await expect(valueFrom(`0${'+1'.repeat(2001)}`)).rejects.toThrow('more than 2000 operators');
  for (const opening of ['(', 'abs(', '-', 'NOT '])
    await expect(valueFrom(`${opening.repeat(5000)}1`)).rejects.toThrow('levels deep');
  await expect(valueFrom(`word${', result=result.result'.repeat(40)}`)).rejects.toThrow('longer than');
});

test('sums, products and rounding of decimals agree with whole-number arithmetic', () => {
  const thousandths = fc.integer({ min: -9_999_999, max: 9_999_999 });
  fc.assert(
    fc.property(thousandths, thousandths, (a, b) => {
      expect(add(a / 1000, b / 1000) + 0).toBe((a + b) / 1000);
      expect(subtract(a / 1000, b / 1000) + 0).toBe((a - b) / 1000);
      expect(multiply(a / 1000, b / 1000) + 0).toBe((a * b) / 1e6 + 0);
      expect(Number(fixedText(a / 1000, 2))).toBe((Math.sign(a) * Math.floor((Math.abs(a) + 5) / 10)) / 100 + 0);
    }),
    { seed: 1, numRuns: 1000 },
  );
});

test('a name with dots that lacks its quotes gives a warning, if a row has that field', async () => {
  const run = (commands) => runQuery(`| makeresults | eval "req.ms"=5, a=1, b=2 | ${commands}`);
  expect(await run('where req.ms=5')).toMatchObject({ rows: [], warnings: [expect.stringContaining("'req.ms'")] });
  expect((await run("eval c=a.b, d=x.y, e='req.ms'")).warnings).toEqual([]);
});

test('an argument is evaluated once, so a random one keeps its value', async () => {
  const { rows } = await runQuery(`| makeresults count=200 | where random()%2 IN (0, 1)
    | where mvcount(mvindex(split("a b c", " "), random()%3))=1 AND coalesce(nullif(random()%2, 0), 1)=1`);
  expect(rows).toHaveLength(200);
});
