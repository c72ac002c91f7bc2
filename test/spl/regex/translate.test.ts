import { expect, test } from 'vitest';
import { compilePattern } from '../../../src/spl/regex/index.js';

const r = String.raw;

// biome-ignore format: a table
test.each([
  [r`(?P<a>\w)(?P=a)`, 'abbc', 'bb'], [r`(?'a'\w)\k<a>\g{-1}\g1`, 'abbbb', 'bbbb'], [r`(a)\g{1}0`, 'aa0', 'aa0'],
  ['(?i)straße é', 'STRAßE É', 'STRAßE É'], ['a(?i)b', 'AB aB', 'aB'], ['(?i:a)b', 'AB Ab', 'Ab'], ['(?i)a(?-i)b', 'AB Ab', 'Ab'],
  ['(a(?i)b|c)d', 'CD Cd', 'Cd'], ['(?i)[^a-c]', 'ABd', 'd'], [r`(?i)(a)\1`, 'aA', 'aA'], ['(?i)[[:lower:]]+', 'aB', 'aB'],
  ['a.b', 'a\nb a\rb', 'a\rb'], ['(?s)a.b', 'a\nb', 'a\nb'], ['(?s:.).', '\n\na', '\na'], [r`(?s)\N`, '\na', 'a'],
  ['a$', 'a\n', 'a'], ['a$', 'a\nb', undefined], [r`a\z`, 'a\n', undefined], [r`a\Z`, 'a\n', 'a'], [r`(?m)\Ab`, 'a\nb', undefined],
  ['(?m)^b$', 'a\nb\nc', 'b'], ['(?m)^b', 'a\rb', undefined], ['(?x) a \\  b + # note\n [ ]', 'a bb ', 'a bb '], ['a(?#note)+', 'aa', 'aa'],
  [r`\h+`, 'a \t\nb', ' \t'], [r`a\Rb`, 'a\r\nb', 'a\r\nb'], [r`\s`, '\u00a0', undefined], [r`[\S\n]+`, ' a\nb ', 'a\nb'], [r`[^\W\d]+`, '1ab2', 'ab'],
  [r`\Qa.b(\E+`, 'axb( a.b((', 'a.b(('], [r`[\Q^]\E]+`, 'a^]', '^]'], [r`\x{1F600}\x41\101\e\cA`, '😀AA\x1b\x01', '😀AA\x1b\x01'], ['^.$', '😀', '😀'],
  [r`\p{Lu}\pL\P{L}`, 'aÉb1', 'Éb1'], [r`\p{Greek}+\p{^Greek}`, 'aβγd', 'βγd'], ['[[:digit:][:upper:]]+', 'aB1', 'B1'], ['[[:^alpha:]]', 'a1', '1'],
  ['a++a', 'aaa', undefined], ['(?>a|ab)c', 'abc', undefined], [r`(?>a)1`, 'a1', 'a1'], ['a{1,2}+a', 'aaa', 'aaa'], ['(?<=(?>a))b', 'ab', 'b'], ['(?U)a+', 'aa', 'a'],
  [r`\-\_\ \"\/\:\=\<\é`, '-_ "/:=<é', '-_ "/:=<é'], ['{"a":{x}]', '{"a":{x}]', '{"a":{x}]'], ['a{,2}', 'a{,2}', 'a{,2}'],
  ['[]a]+', ']a', ']a'], ['[^]]+', ']a', 'a'], [r`[\w-.]+`, 'a-b.c', 'a-b.c'], [r`[.-\w]+`, 'a-b.c', 'a-b.c'], ['[a-]+', 'a-', 'a-'], ['[[a]+', '[a', '[a'],
  [r`\X`, 'e\u0301', 'e\u0301'], ['%0%', '%0%', '%0%'], ['(?=a)*a', 'a', 'a'],
])('%s in %j finds %j', (pcre, text, found) => {
  expect(compilePattern(pcre).regex.exec(text)?.[0]).toBe(found);
});

test.each([
  ['(?J)(?<n>a)|(?<n>b)', 'n', 'b'],
  ['(?|(a)|(b))', 1, 'b'],
  ['(?>x)*+(b)', 1, 'b'],
  ['(?<1st.name-x>b)', '1st.name-x', 'b'],
  ['(?<__proto__>b)', '__proto__', 'b'],
])('%s has the group %s', (pcre, key, text) => {
  const { regex, group } = compilePattern(pcre);
  const match = regex.exec('b');
  expect(match[group(match, key)]).toBe(text);
});

// biome-ignore format: a table
test.each([
  ['(a', 'never closed'], ['a)', 'closes nothing'], ['[a', 'never closed'], ['*a', 'nothing to repeat'], ['a**', 'nothing to repeat'],
  ['a\\', 'ends in a backslash'], ['[z-a]', 'backwards'], ['a{3,2}', 'cannot repeat'], [r`\2(a)`, 'group 2'], [r`\p{Nope}`, 'unknown property'],
  ['[[:nope:]]', 'unknown class'], ['(a(?R)?)', 'recursion'], ['(a)?(?(1)b|c)', 'condition'], ['a(*SKIP)', 'verb'], [r`\Ga`, r`\G`],
  [r`\x{d800}`, 'no character'], ['(?z)', 'no known kind'], [r`b(?i)(a)\1`, 'ignores case'], ['('.repeat(300), '250 groups deep'],
])('%s is refused: %s', (pcre, cause) => {
  expect(() => compilePattern(pcre).regex).toThrow(expect.objectContaining({ code: 'BAD_QUERY', message: expect.stringContaining(cause) }));
});

test('running out of room for backtracking is an error with advice', () => {
  const run = () => compilePattern('^(.|\\n)*x').test('a'.repeat(16e6));
  expect(run).toThrow(expect.objectContaining({ code: 'LIMIT_EXCEEDED' }));
});
