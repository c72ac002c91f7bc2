/** The flags that people bring from grep, journalctl and jq, and the hints for the habits that do not carry over. */

import { join } from 'node:path';
import { expect, test } from 'vitest';
import { jsonLines, logidx } from '../support/cli.js';
import { asText, logLines, scratch } from '../support/scratch.js';
import { inTerminal } from '../support/terminal.js';

function storeOf(files, ...flags) {
  const folder = scratch(files);
  expect(logidx(folder, ['ingest', '.', ...flags]).status).toBe(0);
  const search = (...args) => logidx(folder, ['search', '--stats', 'none', ...args]);
  const shown = async (...args) => {
    const session = inTerminal(folder, ['search', ...args], { cols: 200 });
    await session.exit;
    return session.screen();
  };
  return { folder, search, shown };
}

const numbered = () => storeOf({ 'app.log': asText(logLines('app', 0, 30)) });
const numbersIn = ({ stdout }) => stdout.replace(/^.*n=/gm, '').trim().replaceAll('\n', ' ');

test('-A and -B give neighbours on one side, and outrank -C', () => {
  const { search } = numbered();
  expect(numbersIn(search('n=5 OR n=10', '-A', '2'))).toBe('10 11 12 -- 5 6 7');
  expect(numbersIn(search('n=1 OR n=10', '-B2', '--oldest-first'))).toBe('0 1 -- 8 9 10');
  expect(numbersIn(search('n=5 OR n=8', '-C', '2', '-A', '0'))).toBe('3 4 5 6 7 8');
});

test('-c prints only a number, and exits as grep does', () => {
  const { search } = numbered();
  expect(search('-c', 'n<7')).toMatchObject({ status: 0, stdout: '7\n', stderr: '' });
  expect(search('-c', '* | stats count BY host')).toMatchObject({ status: 0, stdout: '1\n' });
  expect(search('absent', '--count')).toMatchObject({ status: 1, stdout: '0\n' });
});

test('--regex takes a pattern as it stands, alone or beside a query', () => {
  const { search } = storeOf({
    'a.log': '2026-03-14T09:00:00Z say "hi" C:\\temp a|b `x`\n\tat Deep\n2026-03-14T09:00:01Z say bye\n',
  });
  const count = (...args) => Number(search('-c', ...args).stdout);
  for (const pattern of ['"hi"', String.raw`C:\\t\w+`, String.raw`a\|b`, '`x`', '^\\tat', 'nothing|bye$'])
    expect([count('--regex', pattern), count(pattern, '--regex')], pattern).toEqual([1, 1]);
  expect([count('--regex', 'deep'), count('-i', '--regex', 'deep'), count('bye', '--regex', 's.y')]).toEqual([0, 1, 1]);
  expect(search('--regex', 'say', '| stats count').stdout).toBe('count\n2\n');
  expect(search('--regex', '(a')).toMatchObject({ status: 2, stdout: '' });
});

test('--since and --until take the times of journalctl and docker', () => {
  const at = (milliseconds, name) => `${new Date(Date.now() - milliseconds).toISOString()} ${name} n=${name}`;
  const { search } = storeOf({
    'a.log': asText(['2026-03-14T09:00:00Z n=old', at(3 * 86_400_000, 'days'), at(80 * 60_000, 'hour'), at(0, 'now')]),
  });
  const since = (...args) => numbersIn(search('--since', ...args));
  for (const time of ['2h', '2 hours ago', '1h30m', '-2h', 'yesterday', 'yesterday 9:30'])
    expect(since(time), time).toBe('now hour');
  expect(since('an hour ago')).toBe('now');
  expect(since('2026-03-14 08:00', '--until', '2 days ago')).toBe('days old');
  expect(search('--since', 'soon')).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('"soon" is not a time'),
  });
});

test('--color marks matches in a pipe, where log text still cannot act on the terminal', () => {
  const { search } = storeOf({ 'a.log': '2026-03-14T09:00:00Z boom 42 \x1b[2J\n' });
  const marked = (text) => `\x1b[1m\x1b[31m${text}\x1b[39m\x1b[22m`;
  for (const args of [
    ['--color=always', 'boom'],
    ['--color', 'always', 'boom'],
    ['--color', 'boom'],
  ])
    expect(search(...args).stdout).toBe(`2026-03-14T09:00:00Z ${marked('boom')} 42 \\x1b[2J\n`);
  expect(search('--color', '--regex', ' \\d+').stdout).toContain(marked(' 42'));
  expect(search('--color=never', 'boom').stdout).toContain('boom 42 \x1b[2J');
});

test('--color=never leaves a terminal plain', async () => {
  const session = inTerminal(numbered().folder, ['search', 'n=3', '--color', 'never', '--stats', 'none']);
  await session.exit;
  expect(session.output).toBe(`app.log:4 ${logLines('app', 3, 1)}\r\n`);
});

const RECORD = {
  '@timestamp': '2026-03-14T23:30:00Z',
  a: 'x\ty\nz\\',
  b: '=1+1',
  c: '| <b>[l](http://x) *e* `c`',
  q: '"=2',
};

test('TSV and Markdown keep each value in its cell, as text', () => {
  const { search } = storeOf({ 'a.json': `${JSON.stringify(RECORD)}\n` });
  const table = (format) => search('* | table @timestamp a none b c q', '--format', format).stdout;
  expect(table('tsv')).toBe(
    `@timestamp\ta\tnone\tb\tc\tq\n${RECORD['@timestamp']}\tx\\ty\\nz\\\\\t\t'=1+1\t${RECORD.c}\t'"=2\n`,
  );
  expect(table('markdown').split('\n')).toEqual([
    '| @timestamp | a | none | b | c | q |',
    '| --- | --- | --- | --- | --- | --- |',
    `| ${RECORD['@timestamp']} | x\ty<br>z\\\\ |  | =1+1 | \\| &lt;b&gt;\\[l\\](http\\://x) \\*e\\* \\\`c\\\` | "=2 |`,
    '',
  ]);
  expect(search('* | eval "@SUM(A1)"=b | table @timestamp "@SUM(A1)"').stdout).toMatch(/^@timestamp,'@SUM\(A1\)\n/);
});

test("CSV gives times in the search's zone, so that a day reads as that day", () => {
  const { search, folder } = storeOf({ 'a.json': `${JSON.stringify(RECORD)}\n` });
  const chart = '* | timechart span=1d count';
  expect(search(chart, '--tz', 'Europe/Berlin').stdout).toBe('_time,count\n2026-03-15T00:00:00.000+01:00,1\n');
  expect(logidx(folder, ['search', chart], { env: { TZ: 'America/St_Johns' } }).stdout).toContain(
    '2026-03-14T00:00:00.000-02:30,1',
  );
  expect(search(chart).stdout).toContain('2026-03-14T00:00:00.000Z,1');
});

test('--typed makes a number only of what a reader would get back the same', () => {
  const kept = [
    '007',
    '1.10',
    '1e3',
    '-0',
    '+5',
    '0x1f',
    '9007199254740993',
    '12345678901234567890',
    'NaN',
    'Infinity',
  ];
  const { search } = storeOf({ 'a.json': `${JSON.stringify({ v: [...kept, '0', '-12', '1.5', '200'] })}\n` });
  expect(jsonLines(search('* | rename "v{}" AS v | table v', '--typed').stdout)).toEqual([
    { v: [...kept, 0, -12, 1.5, 200] },
  ]);
  expect(search('* | stats count', '--typed', '--format', 'json').stdout).toBe('{"count":1}\n');
});

test('labels are the shortest that tell the logs apart, even if only one has a match', async () => {
  const logs = ['x/web1/app.log', 'x/web2/app.log', 'x/web1/db.log', 'y/a/in/deep.log', 'y/b/in/deep.log'];
  const { shown } = storeOf(Object.fromEntries(logs.map((path, i) => [path, asText(logLines(`log${i}`, 0, 2))])));
  expect(await shown('n=1 NOT log1 NOT log4', '--oldest-first')).toMatch(
    /^(?=.*^web1\/app.log:2 )(?=.*^db.log:2 )(?=.*^a\/in\/deep.log:2 )/ms,
  );
  expect(await shown('log1 n=0', '--in', 'x')).toMatch(/^web2\/app.log:1 /);
});

test('one path on several machines is told apart by its host', async () => {
  const folder = scratch();
  for (const host of ['web1', 'web2'])
    logidx(folder, ['ingest', '-', '--host', host], { input: asText(logLines('app', 0, 1)) });
  const session = inTerminal(folder, ['search', '*']);
  await session.exit;
  expect(session.screen()).toMatch(/^web2\/stdin:1 .*\nweb1\/stdin:1 /);
});

test('host_segment takes the host from the path, counted from either end', () => {
  const folder = scratch({
    'logs/web1/app.log': asText(logLines('app', 0, 2)),
    'logs/web2/app.log': asText(logLines('app', 0, 2)),
  });
  const depth = join(folder, 'logs').split(/[\\/]/).length;
  for (const segment of [depth, -2]) {
    const data = scratch({ 'logidx.toml': `[[source]]\npath = "*.log"\nhost_segment = ${segment}\n` });
    logidx(folder, ['--data', data, 'ingest', 'logs']);
    expect(logidx(folder, ['--data', data, 'search', '* | stats count BY host']).stdout).toBe(
      'host,count\nweb1,2\nweb2,2\n',
    );
  }
  const data = scratch({ 'logidx.toml': '[[source]]\npath = "*.log"\nhost_segment = 0\n' });
  expect(logidx(folder, ['--data', data, 'ingest', 'logs']).stderr).toContain(
    'line 3: "host_segment" must be a number',
  );
});

const MIXED = [
  '2026-03-14T09:00:00Z ERROR user=bob ms=5 file not found or lost, try -force in com.shop.Cart',
  '2026-03-14T09:00:01Z WARN user=ann ms=0 java.io.IOException: closed',
  '2026-03-14T09:00:02Z WARN user=ann ms=0 an Exception',
];

test('an answer that would mislead explains itself, in a pipe too', () => {
  const { search } = storeOf({ 'a.log': asText(MIXED) });
  // biome-ignore format: a table
  const hints = [
    ['error or warn', '"or" is searched for as a word. The operator is OR'],
    ['* | search found or lost', 'The operator is OR'],
    ['warn and closed', 'The operator is AND'],
    ['warn -closed', 'To exclude, write NOT closed'],
    ['java.*closed', 'For a regex, write | regex "java.*closed"'],
    [String.raw`warn OR ms=\d+`, String.raw`write | regex ms="\d+"`],
    ['"not (found|lost)"', 'For a regex'],
    ['* | stats count BY user usr', 'No event has the field "usr". Did you mean "user"?'],
    ['warn | timechart count BY usr', 'No event with warn has the field "usr"'],
    ['* | top User', 'Did you mean "user"?'],
    ['* | rex "ms=(?<took>x)" | stats count BY took', 'No row that reaches stats has the field "took"'],
    ['usr=bob | stats count', 'No event has the field "usr"'],
    ['* | stats count(usr)', 'the field "usr"'],
    ['* | stats count avg(mss)', 'the field "mss"'],
    ['* | where usr="bob" | stats count', 'the field "usr"'],
  ];
  for (const [query, hint] of hints) expect(search(query).stderr, query).toContain(hint);
  expect(search('-c', 'usr=bob').stderr).toContain('the field "usr"');
  expect(search('error', '-debug').stderr).toContain('To exclude a word, write NOT debug');
});

test('a fair query gets no hint', () => {
  const { search } = storeOf({ 'a.log': asText(MIXED) });
  // biome-ignore format: a table
  const queries = [
    'error OR warn', '"found or lost"', 'file not found', '"-force"', 'com.shop.*', 'ms>-5 earliest=-100y', 'user IN (bob, or, -x)',
    'user=nobody | stats count', 'user=ann | stats sum(ms)', 'absent | stats count BY user', '* | where ms>1 or ms<0', 'Exception',
  ];
  for (const query of queries) expect(search(query).stderr, query).toBe('');
});

test('a terminal is told of the longer names that a word leaves out', async () => {
  const { shown } = storeOf({ 'a.log': asText(MIXED) });
  const hint = 'Exception finds only the whole word, and not IOException. To include that, write *Exception';
  expect(await shown('Exception')).toMatch(/an Exception\n.*note: Exception finds only/s);
  expect(await shown('closed Exception')).toContain(hint);
  expect(await shown('*Exception')).not.toContain('note');
});
