/** The commands that say what logidx did, or would do. */

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { jsonLines, logidx } from '../support/cli.js';
import { scratch } from '../support/scratch.js';

const LOGS = {
  'logs/messages': 'Mar 14 09:00:00 web1 cron[1]: started\nMar 14 09:00:01 web1 cron[1]: failed\n  detail\n',
  'logs/core': Buffer.from('\x7fELF\x02\x01\x01\0'),
};

test('--dry-run shows how each file would be read, and stores nothing', () => {
  const folder = scratch(LOGS, '2026-03-15');
  expect(logidx(folder, ['ingest', 'logs', '--dry-run']).stdout).toMatchInlineSnapshot(`
    "logs/core
      Skipped: it is a binary file.
    logs/messages
      sourcetype=syslog index=main
      Dates name no year, and were taken to start in 2026, from the file's age. Change that with --year.
      Times name no zone, and were read as UTC. Change that with --tz.
      line 1 2026-03-14T09:00:00.000Z Mar 14 09:00:00 web1 cron[1]: started
      line 2 2026-03-14T09:00:01.000Z Mar 14 09:00:01 web1 cron[1]: failed (2 lines)
    "
  `);
  expect(existsSync(join(folder, '.logidx'))).toBe(false);
});

test('ingest and sources say what was guessed and what was skipped', () => {
  const folder = scratch(LOGS, '2026-03-15');
  const { status, stderr } = logidx(folder, ['ingest', 'logs']);
  expect(status).toBe(0);
  expect(stderr).toContain('note: logs/core: Skipped: it is a binary file.');
  expect(logidx(folder, ['sources']).stdout).toMatchInlineSnapshot(`
    "source         index  sourcetype  events  earliest          activity          latest            notes
    logs/core      main   (skipped)        0                                                        [1]
    logs/messages  main   syslog           2  2026-03-14 09:00  █              █  2026-03-14 09:00  [2][3]

    [1] Skipped: it is a binary file.
    [2] Dates name no year, and were taken to start in 2026, from the file's age. Change that with --year.
    [3] Times name no zone, and were read as UTC. Change that with --tz.
    "
  `);
});

test('a kind of compression that cannot be read is skipped, with a remedy', () => {
  const folder = scratch({ 'app.log.lz4': Buffer.from('\x04\x22\x4d\x18\x64\x40\xa7 09:00:00 started\n', 'latin1') });
  const { status, stderr } = logidx(folder, ['ingest', '.']);
  expect(status).toBe(0);
  expect(stderr).toMatch(/Skipped: .* Unpack it and ingest the result\.\nNo events/);
});

test('flags replace guesses, and globs choose files', () => {
  const folder = scratch({ ...LOGS, 'logs/old/messages.1': 'Mar 13 09:00:00 web1 cron[1]: older\n' });
  const flags = [
    '--year',
    '2019',
    '--tz',
    'Asia/Tokyo',
    '--sourcetype',
    'cron',
    '--include',
    'messages*',
    '--exclude',
    'old',
  ];
  expect(logidx(folder, ['ingest', 'logs', ...flags]).stderr).toMatch(/^Indexed 2 events/);
  expect(jsonLines(logidx(folder, ['sources', '--format', 'json']).stdout)).toMatchObject([
    { sourcetype: 'cron', events: 2, earliest: '2019-03-14T00:00:00.000Z', notes: [] },
  ]);
});

test('a flag that comes too late for a file is said to have changed nothing', () => {
  const folder = scratch(LOGS);
  logidx(folder, ['ingest', 'logs', '--tz', 'UTC']);
  expect(logidx(folder, ['ingest', 'logs', '--tz', 'UTC', '--index', 'main']).stderr).toMatch(/^Nothing new/);
  expect(logidx(folder, ['ingest', 'logs', '--tz', 'Asia/Tokyo']).stderr).toMatch(
    /^note: logs\/messages: It was read with other settings.*\nNothing new/,
  );
});

test('logidx.toml sets how each path is read', () => {
  const folder = scratch({
    'logs/odd.log': 'BEGIN 14|03|2026 09h30\nbody 2026-01-01T00:00:00Z\nBEGIN 15|03|2026 10h00\n',
    'logs/plain.log': '2026-03-14T09:00:00Z plain\n',
    '.logidx/logidx.toml': `[[source]]
path = "odd.*"
index = "odd"
host = "db1"
sourcetype = "batch"
tz = "+02:00"
time_format = "%d|%m|%Y %Hh%M"
line_breaker = '^BEGIN'`,
  });
  logidx(folder, ['ingest', 'logs']);
  expect(logidx(folder, ['search', 'index=odd | table _time host sourcetype linecount']).stdout).toBe(
    '_time,host,sourcetype,linecount\n2026-03-15T08:00:00.000Z,db1,batch,1\n2026-03-14T07:30:00.000Z,db1,batch,2\n',
  );
  expect(logidx(folder, ['search', 'index=main | stats count']).stdout).toBe('count\n1\n');
});

test.each([
  [
    '[[source]]\npath = "a"\n\n[[source]]\npath = "b"\nsourcetpye = "x"',
    /line 6: "sourcetpye" is not a setting\.\nDid you mean "sourcetype"/,
  ],
  ['[[source]]\npath = "a"\n[[source]]\nhost = "b"', /line 3: this \[\[source\]\] has no "path"/],
  ['[[source]]\npath = "a"\ntz = "Mars"', /line 3: "tz" must be a zone/],
  ['[[source]]\npath = "a"\nline_breaker = "("', /line 3: "line_breaker" must be a regular expression/],
  ['# rules\n[source]\npath = "a"', /line 2: "source" must be headed \[\[source\]\]/],
  ['\ufeff\r\n[macro]\r\na = "b"', /line 2: "macro" is not a setting\.\nDid you mean "macros"/],
  ['[macros]\na = "b"\n"slow(ms)" = 5', /line 3: "slow\(ms\)" must be text/],
  ['[[source]]\npath = a', /line 2: /],
])('a fault in logidx.toml is named with its line: %j', (toml, message) => {
  const { status, stderr } = logidx(scratch({ '.logidx/logidx.toml': toml, 'a.log': 'a' }), ['ingest', 'a.log']);
  expect(status).toBe(2);
  expect(stderr).toMatch(message);
});

test('explain needs no store, and says what narrows, what cannot, and what would help', () => {
  const explain = (query) => logidx(scratch(), ['explain', query]);
  expect(
    explain('error user=bob status>=500 from 10.1.2.3 earliest=2026-03-14 latest=2026-03-15 | top src | head 3').stdout,
  ).toMatchInlineSnapshot(`
    "Search
      error AND user=bob AND status>=500 AND from AND 10.1.2.3 AND earliest=2026-03-14T00:00:00.000Z AND latest=2026-03-15T00:00:00.000Z
    Time
      Only buckets and slices with events from 2026-03-14T00:00:00.000Z until 2026-03-15T00:00:00.000Z.
    Bloom filter
      Skips buckets without: error AND bob AND from AND 10.1.2.3
    Lexicon
      Picks the slices with: error AND bob AND from AND 10.1.2.3
    Cannot narrow
      status>=500: the index knows which words an event has, not what its fields compare to.
    Matcher
      Tests their events for: user=bob, status>=500, 10.1.2.3
    Fields
      From columns, in events whose format has them: user, status, src
    Commands
      | top src: is summed up beside the buckets, and then merged
      | head 3: runs on the rows in order
      Fields extracted for them: src
    "
  `);
  expect(explain('*timeout* NOT "disk full"').stdout).toMatchInlineSnapshot(`
    "Search
      *timeout* AND NOT "disk full"
    Time
      All time.
    Bloom filter
      Has no whole term to ask about.
    Lexicon
      Picks the slices with: *timeout*
    Cannot narrow
      NOT "disk full": the index can leave out only the events that have one whole term.
    Matcher
      Tests their events for: *timeout*, NOT "disk full"
    To make it faster
      Add a whole word, id or address that every match has. The filter can then skip buckets.
      A leading * walks the whole lexicon. Give the start of the word if you know it.
      Give a start, such as earliest=-1d. Older buckets are then never opened.
    "
  `);
  expect(explain('* | lookup absent user')).toMatchObject({
    status: 0,
    stderr: expect.stringMatching(/^warning: .*absent/),
  });
});

test('help explains subcommands, commands and functions', () => {
  const help = (topic) => logidx(scratch(), ['help', topic]).stdout;
  expect(help('ingest')).toContain('--dry-run');
  expect(help('stats')).toMatch(/^\| stats .*BY FIELD.*Example: .*Functions of stats/s);
  expect(help('max')).toMatch(/in eval and where.*in stats and charts/s);
  expect(help('spl')).toMatch(/timechart.*strftime/s);
});
