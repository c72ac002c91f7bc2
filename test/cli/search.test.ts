import { spawnSync } from 'node:child_process';
import { appendFileSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { BIN, environment, jsonLines, logidx, PATIENCE, ROOT, start } from '../support/cli.js';
import { onPosix } from '../support/posix.js';
import { asText, logLines, scratch } from '../support/scratch.js';

const LINES = [
  '2026-03-14T09:00:00Z INFO started user=alice host=inner',
  '2026-03-14T09:00:01.000250Z ERROR timeout user=bob note="=cmd()" delta=-5',
  '2026-03-14T09:00:02Z ERROR \x1b[31mfailed\x1b[0m user=bob',
];

function ingested(lines = LINES) {
  const folder = scratch({ 'logs/app.log': asText(lines) });
  expect(logidx(folder, ['ingest', 'logs', '--host', 'web1'])).toMatchObject({ status: 0, stdout: '' });
  return { folder, search: (...args) => logidx(folder, ['search', ...args]) };
}

test('the main job on the sample logs finds a few events, and the filters skip most buckets', () => {
  const folder = scratch();
  logidx(folder, ['ingest', join(ROOT, 'sample-logs')]);
  const { status, stdout, stderr } = logidx(folder, ['search', 'error', 'user=bob', '--stats', 'json']);
  const { buckets, slices, events } = JSON.parse(stderr.trimEnd().split('\n').at(-1));
  const { total, ...outcomes } = buckets;

  expect(status).toBe(0);
  expect(stdout.trimEnd().split('\n')).toHaveLength(7);
  expect(Object.values(outcomes).reduce((sum, count) => sum + count)).toBe(total);
  expect(buckets.skippedByFilter).toBeGreaterThan(total * 0.75);
  expect(slices.inflated).toBeLessThan(slices.total / 4);
  expect(events).toMatchObject({ total: 16_018, matched: 7 });
});

test('piped events are their bytes, newest first, and the summary goes to standard error', () => {
  const { folder, search } = ingested();
  expect(search('error')).toMatchObject({ status: 0, stdout: asText([LINES[2], LINES[1]]) });
  expect(search('error').stderr).toMatch(
    /^2 events in \d+ ms; 1 bucket: 0 skipped by time, .* 1 searched; inflated 1 of 1 slice\n$/,
  );
  expect(search('error', '--oldest-first', '--limit', '1', '--stats', 'none')).toMatchObject({
    stdout: asText([LINES[1]]),
    stderr: '',
  });
  expect(search('-H', 'alice').stdout).toBe(`${join(folder, 'logs/app.log')}:1:${LINES[0]}\n`);
  expect(
    search('*', '--earliest', '2026-03-14T10:00:01', '--latest', '2026-03-14T10:00:02', '--tz', 'Europe/Berlin').stdout,
  ).toBe(asText([LINES[1]]));
  expect(search('absent')).toMatchObject({ status: 1, stdout: '' });
});

test('JSON has the default fields first, and strings for values', () => {
  const { folder, search } = ingested();
  const [, second, first] = jsonLines(search('*', '--format', 'json').stdout);
  expect(Object.entries(first)).toEqual(
    Object.entries({
      _time: '2026-03-14T09:00:00.000Z',
      _raw: LINES[0],
      _line: '1',
      host: 'web1',
      source: join(folder, 'logs/app.log'),
      sourcetype: 'text',
      index: 'main',
      _level: 'info',
      user: 'alice',
      extracted_host: 'inner',
      level: 'info',
    }),
  );
  expect(second._time).toBe('2026-03-14T09:00:01.000250Z');
});

test('a piped table is CSV, whose formulas stay text and whose numbers stay numbers', () => {
  const { search } = ingested();
  expect(search('* | stats count by user').stdout).toBe('user,count\nalice,1\nbob,2\n');
  expect(search('timeout | table note delta').stdout).toBe("note,delta\n'=cmd(),-5\n");
  expect(search('* | stats count by user', '--format', 'table').stdout).toBe(
    'user   count\nalice      1\nbob        2\n',
  );
  expect(search('*', '--format', 'csv').stdout.split('\n')[0]).toBe(
    '_time,_raw,_line,host,source,sourcetype,index,_level,user,level,note,delta,extracted_host',
  );
});

test('a reader that stops early ends the search quietly, with 0', () => {
  const { folder } = ingested(logLines('app', 0, 30_000));
  const script = 'set -o pipefail; "$0" "$1" search "*" --stats none | head -1';
  const run = spawnSync('bash', ['-c', script, process.execPath, BIN], {
    cwd: folder,
    env: environment(),
    encoding: 'utf8',
  });
  expect(run).toMatchObject({ status: 0, stdout: asText(logLines('app', 29_999, 1)), stderr: '' });
});

test.each([
  [['--help'], 0],
  [['search', '--help'], 0],
  [['--version'], 0],
  [['--nonsense'], 2],
])('%j ends with %i when nothing reads its output', async (args, status) => {
  const { child, exit } = start(scratch(), args);
  child.stdout.destroy();
  child.stderr.destroy();
  expect(await exit).toBe(status);
});

test.each([
  [['search', 'error (user=bob'], /never closed\.\n {2}error \(user=bob\n {8}\^ column 7\n/],
  [['search', 'error\n| stast count'], /no command "stast"\.\n.*\n {4}\^ line 2, column 3\nDid you mean "stats"/],
  [['search', 'error'], /There is no store at .*\nMake one with "logidx ingest/],
  [['search', 'x', '--earliest', 'soon'], /"soon" is not a time/],
  [['search', 'x', '--tz', 'Mars'], /not a time zone/],
  [['search', 'x', '--format', 'xml'], /Allowed choices are raw, json, csv, tsv, markdown, table/],
  [['search', 'x', '--limit', 'few'], /Give a whole number/],
  [['search'], /There is no query/],
  [['ingest', 'nowhere'], /no readable file or folder at .*nowhere/],
  [['ingest', '.', '--index', '../up'], /cannot be the name of an index/],
  [['help', 'stast'], /Did you mean "stats"/],
])('%j exits with 2 and says why', (args, message) => {
  const { status, stdout, stderr } = logidx(scratch(), args);
  expect({ status, stdout }).toEqual({ status: 2, stdout: '' });
  expect(stderr).toMatch(message);
  expect(stderr).not.toMatch(/\n\s+at /);
});

test('an ingest that only finishes a line says so', () => {
  const folder = scratch({ 'app.log': '2026-03-14T09:00:00Z paid ord' });
  logidx(folder, ['ingest', 'app.log']);
  appendFileSync(join(folder, 'app.log'), 'er=7\n');
  expect(logidx(folder, ['ingest', 'app.log']).stderr).toMatch(/^No new events, but one .* has grown/);
  expect(logidx(folder, ['search', 'paid']).stdout).toBe('2026-03-14T09:00:00Z paid order=7\n');
});

onPosix('the store is private, is found from a subfolder, and is not ingested', () => {
  const { folder } = ingested();
  expect(statSync(join(folder, '.logidx')).mode & 0o777).toBe(0o700);
  expect(logidx(folder, ['ingest', '.']).stderr).toContain('Nothing new');
  const [bucket, ...others] = jsonLines(logidx(join(folder, 'logs'), ['buckets', '--format', 'json']).stdout);
  expect(others).toEqual([]);
  expect(bucket).toMatchObject({ index: 'main', state: 'warm', events: 3, earliest: '2026-03-14T09:00:00.000Z' });
  expect(readdirSync(bucket.path)).toContain('journal');
});

test('standard input goes to the index that is named, and a search covers every index', () => {
  const { folder, search } = ingested();
  logidx(folder, ['ingest', '-', '--index', 'piped'], { input: '2026-03-14T08:00:00Z ERROR from a pipe' });
  expect(search('error | stats count by index').stdout).toBe('index,count\nmain,2\npiped,1\n');
  expect(search('index=piped').stdout).toBe('2026-03-14T08:00:00Z ERROR from a pipe\n');
});

test('a time limit stops a runaway regex, and changes nothing else', () => {
  const { search } = ingested([...LINES, `2026-03-14T09:00:03Z ${'a'.repeat(60)}!`]);
  expect(search('* | regex "(a+)+\\1$"', '--timeout', '1')).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('time limit of 1.0 s'),
  });
  for (const query of ['error', 'error | stats count by user']) {
    const [plain, limited] = [[], ['--timeout', '100']].map((flags) => search(query, '--stats', 'json', ...flags));
    expect(limited.stdout).toBe(plain.stdout);
    expect(JSON.parse(limited.stderr).buckets).toEqual(JSON.parse(plain.stderr).buckets);
  }
});

onPosix('--follow prints the last matches, and then each new one once, across rolls', async () => {
  const { folder } = ingested(logLines('app', 0, 100));
  const tail = start(folder, ['search', '--follow', 'app NOT n=101']);
  const expected = logLines('app', 90, 10);
  const sees = async (lines) => {
    expected.push(...lines);
    await expect.poll(() => tail.stdout, PATIENCE).toBe(asText(expected));
  };
  await sees([]);

  const writer = start(folder, ['ingest', '--follow', 'logs']);
  appendFileSync(join(folder, 'logs/app.log'), asText(logLines('app', 100, 2)));
  await sees(logLines('app', 100, 1));
  appendFileSync(join(folder, 'logs/app.log'), asText(logLines('app', 102, 6000)));
  await sees(logLines('app', 102, 6000));
  writer.child.kill('SIGINT');
  await writer.exit;
  logidx(folder, ['ingest', '-', '--index', 'late'], { input: asText(logLines('app', 0, 1)) });
  await sees(logLines('app', 0, 1));

  tail.child.kill('SIGINT');
  expect(await tail.exit).toBe(0);
  expect(logidx(folder, ['search', '--follow', '* | stats count']).stderr).toContain('stats cannot be followed');
});

test('printing only the text takes no field from a command, or from a row that has lost its text', () => {
  const { search } = ingested();
  expect(search('* | dedup user | where delta=-5 OR host="web1" | tail 1').stdout).toBe(`${LINES[0]}\n`);
  for (const loss of ['fields - _raw', 'rename _raw as text', 'eval _raw=if(user="bob", _raw, null())'])
    expect(search(`started | ${loss}`, '--format', 'raw').stdout).toContain('sourcetype=');
});
