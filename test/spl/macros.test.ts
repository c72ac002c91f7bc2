import { expect, test } from 'vitest';
import { storeWith } from '../support/scratch.js';
import { over, runQuery } from '../support/spl.js';

const doubling = Array.from({ length: 40 }, (_, i) => `big${i} = '\`big${i + 1}\` \`big${i + 1}\`'`).join('\n');
const CONFIG = `
[macros]
errors = 'status>=500'
"slow(ms)" = 'ms>$ms$'
"between(low, high)" = 'ms>=$low$ ms<=$high$ \`\`\`both "ends\`\`\`'
"named(text)" = 'name="$text$"'
bad_and_slow = '\`errors\` \`slow(10)\`'
"twice(n)" = '$n$$n$'
first = 'head 1'
ping = '\`pong\`'
pong = 'x \`ping\`'
broken = 'a AND'
outer = '\`nope\`'
big40 = 'x'
${doubling}

[searches]
"some rows" = '| makeresults count=$n$ | \`first\`'
rows = '| makeresults count=$n$'
loop = '| makeresults | append [| savedsearch loop]'
again = '| makeresults | map again'
mapped = '| makeresults | eval m=$n$$n$$n$ | map search="| makeresults count=$$m$$"'
typo = '* | haed'
`;
const ROWS = 'id,status,ms,name / 1,500,5,"a, b" / 2,200,20,`errors` / 3,503,30,c';
const options = () => ({ store: storeWith({ 'logidx.toml': CONFIG }) });
const failure = (query) => runQuery(query, options()).then(expect.unreachable, (error) => error);

test.each([
  ['search `errors`', '13'],
  ['search `slow(10)`', '23'],
  ['search `between(5, 20)`', '12'],
  ['search `between(high=20, low=6)`', '2'],
  ['search `named("a, b")`', '1'],
  ['search `bad_and_slow`', '3'],
  ['search `slow(`twice(2)`)`', '3'],
  ['`first`', '1'],
  ['search name="`errors`"', '2'],
  ['search ```a | "comment `x` ``` `errors` | sort -id```another```', '31'],
])('%s', async (commands, ids) =>
  expect((await over(ROWS, commands, options())).map(({ id }) => id).join('')).toBe(ids),
);

test.each([
  ['x `erors`', '`erors`', 'There is no macro `erors`'],
  ['x `slow`', '`slow`', 'does not take 0 arguments'],
  ['x `ping`', '`ping`', 'ping > pong > ping'],
  ['x `outer`', '`outer`', 'In the macro `outer`, at "`nope`": There is no macro'],
  ['x `errors` `broken` | head', '`broken` | head', 'In the macro `broken`, at "AND'],
  ['`bad_and_slow` ```c``` | haed `errors`', 'haed `errors`', 'There is no command "haed"'],
  ['x `errors', '`errors', 'never closed'],
  ['x ``` y', '``` y', 'never closed'],
  ['| savedsearch row', 'row', 'no saved search "row"'],
  ['| savedsearch rows', 'rows', 'needs n=VALUE'],
])('%s points at its fault', async (query, rest, message) => {
  const error = await failure(query);
  expect(error.message).toContain(message);
  expect(error.location.query.slice(error.location.offset)).toBe(rest);
});

test.each([
  ['`big0`', 'more than 10,000 uses of macros'],
  [`${'`twice('.repeat(30)}x${')`'.repeat(30)}`, '1,000,000 characters'],
  [`${'`twice('.repeat(5000)}x${')`'.repeat(5000)}`, 'nests more than'],
  ['| savedsearch loop', 'runs itself: loop > loop'],
  ['| savedsearch again', 'nest more than 20'],
  ['| savedsearch typo', 'In the saved search "typo": There is no command'],
])('limit %#', async (query, message) => expect((await failure(query)).message).toContain(message));

test('an unknown macro is given the nearest name', async () => {
  expect((await failure('`erors`')).remedy).toContain('Did you mean "errors"');
});

test('a saved search takes values and macros, and more commands after it', async () => {
  expect((await runQuery('| savedsearch rows n=3 | stats count', options())).rows).toEqual([{ count: '3' }]);
  expect((await runQuery('| savedsearch mapped n=1', options())).rows).toHaveLength(111);
  expect((await runQuery('| savedsearch "some rows" n=3', options())).rows).toHaveLength(1);
});

test('the configuration is read only for a query that needs it', async () => {
  const store = storeWith({ 'logidx.toml': '[not toml' });
  expect((await runQuery('| makeresults ```a comment```', { store })).rows).toHaveLength(1);
  await expect(runQuery('`errors`', { store })).rejects.toMatchObject({ code: 'BAD_CONFIG' });
});
