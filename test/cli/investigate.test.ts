import { appendFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { open } from '../../dist/index.cjs';
import { jsonLines, logidx } from '../support/cli.js';
import { asText, collect, logLines, scratch } from '../support/scratch.js';

function ingested(files) {
  const folder = scratch(files);
  logidx(folder, ['ingest', 'logs']);
  const search = (...args) => logidx(folder, ['search', ...args]);
  const numbers = (...args) =>
    search(...args)
      .stdout.replace(/^.*n=/gm, '')
      .trim()
      .replaceAll('\n', ' ');
  const configure = (text) => writeFileSync(join(folder, '.logidx/logidx.toml'), text);
  return { folder, search, numbers, configure };
}

const twoFiles = (count) => ({
  'logs/a.log': asText(logLines('apple', 0, count)),
  'logs/b.log': asText(logLines('berry', 0, count)),
});

test('-C shows neighbours from the same file, and joins passages that touch', () => {
  const { folder, search, numbers } = ingested(twoFiles(6000));
  expect(numbers('apple n IN (0,3,10,5999)', '-C1', '--oldest-first')).toBe('0 1 2 3 4 -- 9 10 11 -- 5998 5999');
  expect(numbers('apple n IN (3,10,20) | head 2', '-C1')).toBe('19 20 21 -- 9 10 11');
  expect(numbers('berry n=3000', '-C', '3000').split(' ')).toEqual(Array.from({ length: 6000 }, (_, i) => String(i)));
  const places = search('berry n=0', '-C1', '-H')
    .stdout.replaceAll(folder, '')
    .match(/^\S+?(?=2026)/gm);
  expect(places).toEqual(['/logs/b.log:1:', '/logs/b.log-2-']);
  expect(jsonLines(search('berry n=0 | head', '-C1', '--format', 'json').stdout)).toEqual([
    expect.not.objectContaining({ _origin: expect.anything() }),
    expect.objectContaining({ n: '1', _context: 'true' }),
  ]);
  expect(search('* | top n', '-C1')).toMatchObject({ status: 2, stderr: expect.stringContaining('gives a table') });
});

test('a neighbour is a whole event, as it was last read', () => {
  const { folder, search } = ingested({ 'logs/a.log': asText(logLines('apple', 0, 2)) });
  appendFileSync(join(folder, 'logs/a.log'), `\tat one\n\tat two\n${asText(logLines('apple', 2, 2))}`);
  logidx(folder, ['ingest', 'logs']);
  expect(search('n=2', '-C2').stdout).toBe(search('*', '--oldest-first').stdout);
});

test('times can count from the data, or lie around a moment', () => {
  const { search, numbers } = ingested({ 'logs/a.log': asText(logLines('apple', 0, 1000)) });
  expect(numbers('earliest=newest-2s')).toBe('999 998 997');
  expect(numbers('*', '--latest', 'oldest+2s')).toBe('1 0');
  expect(numbers('--around', '2026-03-14T00:01', '--window', '1s')).toBe('61 60 59');
  expect(search('--around', '2026-03-14T00:08', '| stats count').stdout).toBe('count\n601\n');
  expect(search('--around', 'noon').stderr).toContain('"noon" is not a time that --around can take');
});

test('--terms-from works alone, with a query and with commands, and counts its hits', () => {
  const { search, numbers } = ingested({
    ...twoFiles(20),
    'list.txt': '\ufeff# ids\r\nn=17\r\n\r\nN=19\r\nabsent\r\n',
    'wide.txt': Buffer.from('\ufeffn=17\r\n', 'utf16le'),
  });
  expect(numbers('--terms-from', 'wide.txt', 'berry')).toBe('17');
  expect(search('--terms-from', 'list.txt').stderr).toContain('2 of 3 entries hit.');
  expect(numbers('--terms-from', 'list.txt', 'berry')).toBe('19 17');
  expect(search('--terms-from', 'list.txt', '| stats count BY matched').stdout).toBe('matched,count\nN=19,2\nn=17,2\n');
  expect(search('--terms-from', 'list.txt', '| stats count', '--timeout', '60').stderr).toContain('2 of 3 entries');
  expect(search('--terms-from', 'none.txt')).toMatchObject({ status: 2, stderr: expect.stringContaining('none.txt') });
});

test('extractions apply to old data, and workers give the same fields, hits and patterns', async () => {
  const { folder, search, configure } = ingested(twoFiles(3000));
  configure(`[[extract]]\nregex = 'INFO (?P<fruit>...)'\nsource = "*a.log"\n`);
  for (const flags of [[], ['--timeout', '60']])
    expect(jsonLines(search('fruit=app n=7', '--format', 'json', ...flags).stdout)).toMatchObject([{ fruit: 'app' }]);
  const store = await open(join(folder, '.logidx'));
  const rows = (workers) =>
    collect(store.search('* | patterns BY fruit matched', { terms: ['line'], tuning: { workers } }));
  expect(await rows(0)).toMatchObject([{ fruit: 'app', matched: 'line', count: '3000' }]);
  expect(await rows(2)).toEqual(await rows(0));

  configure(`[[extract]]\nregex = '(?<a>x)'\n\n[[extract]]\nregex = 'plain'\n`);
  expect(search('a=x').stderr).toContain('logidx.toml, line 5: the regex has no named group');
});

test('an empty result says why, but only if asked when piped', () => {
  const { search } = ingested({
    'logs/a.log': '2026-03-14T09:00:00Z errors user=bob level=ERR\n2026-03-14T10:00:00Z calm\n',
  });
  const why = (query) => search(query, '--why-empty', '--stats', 'none').stderr;
  expect(why('error')).toContain('"error" is in no bucket. The nearest that is in one is "errors".');
  expect(why('usr=bob')).toContain('No event has the field "usr". Did you mean "user"?');
  expect(why('calm user=bob')).toContain('No event with calm has the field "user".');
  expect(why('level=error')).toContain('Some have _level=error.');
  expect(why('* | top usr')).toContain('has the field "usr"');
  expect(why('calm errors')).toContain('No event with calm also matches errors.');
  expect(why('latest=2020-01-01')).toContain('runs from 2026-03-14 09:00:00 to 2026-03-14 10:00:00');
  expect(why('errors earliest=newest-1m')).toContain('The newest is at 2026-03-14 09:00:00.');
  expect(search('error', '--stats', 'none')).toMatchObject({ status: 1, stderr: '' });
});

test('sources counts levels, and shows when each was busy', () => {
  const lines = ['09:00:00Z ERROR a', '09:00:01Z INFO b', '09:16:00Z INFO c'].map((line) => `2026-03-14T${line}`);
  const { folder } = ingested({ 'logs/a.log': asText(lines) });
  expect(jsonLines(logidx(folder, ['sources', '--format', 'json']).stdout)).toMatchObject([
    { levels: { error: 1, info: 2 }, activity: [2, ...Array(14).fill(0), 1], isEstimate: false },
  ]);
  expect(logidx(folder, ['sources']).stdout).toMatch(/3 +1 +2 +2026-03-14 09:00 +█ {14}▄/);
});
