import { appendFileSync, existsSync, readdirSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ROOT } from '../../support/cli.js';
import { ALL, commandsIn, DAYS, filesHolding, threeDays } from '../../support/life-cycle.js';
import { scratch } from '../../support/scratch.js';

test('with no settings, maintain merges small buckets and deletes nothing', async () => {
  const { store, ok, found, states } = await threeDays();
  writeFileSync(join(store, 'logidx.toml'), '');
  expect(ok('maintain', '--dry-run')).toMatch(/^Would merge 3 buckets of index main \(600 events/);
  expect(states()).toHaveLength(3);
  expect(ok('maintain')).toMatch(/^Merged 3 buckets/);
  expect(states()).toEqual(['warm']);
  expect(found()).toEqual(ALL);
  expect(found('bravo n=86401', '-C', '1').join('\n')).toMatch(/n=86400\n.*n=86401\n.*n=86402$/);
});

test('the sample logs keep their buckets', () => {
  const { ok, states } = commandsIn(scratch());
  const written = /into (\d+) buckets/.exec(commandsIn(scratch()).run('ingest', join(ROOT, 'sample-logs')).stderr)[1];
  ok('ingest', join(ROOT, 'sample-logs'));
  expect(ok('maintain')).toBe('');
  expect(states()).toHaveLength(Number(written));
});

test('cold buckets move to another folder and stay searchable; if that is away, the search says so', async () => {
  const { folder, run, ok, found, states } = await threeDays('max_warm_size = "12KB"\ncold_path = "../slow"');
  expect(ok('maintain')).toMatch(/^Moved to cold \d buckets? .* for max_warm_size = "12KB"/);
  expect([states()[0], states()[2]]).toEqual(['cold', 'warm']);
  expect(found()).toEqual(ALL);
  renameSync(join(folder, 'slow'), join(folder, 'away'));
  const { status, stderr } = run('search', 'alpha');
  expect([status, stderr]).toEqual([2, expect.stringContaining('is missing')]);
  expect(stderr.match(/is missing/g)).toHaveLength(1);
});

test('no bucket goes cold in the place of a disk that is away', async () => {
  const { folder, store, run, ok, found } = await threeDays('cold_path = "../slow"\nmax_warm_size = "12KB"');
  ok('maintain');
  renameSync(join(folder, 'slow'), join(folder, 'away'));
  appendFileSync(join(store, 'logidx.toml'), '\ncold_after = "1d"');
  expect(run('maintain')).toMatchObject({ status: 2, stderr: expect.stringContaining('If its disk is away') });
  renameSync(join(folder, 'away'), join(folder, 'slow'));
  expect(found()).toEqual(ALL);
});

test('a place that cannot take archives is refused once, and nothing moves', async () => {
  const { run, states } = await threeDays();
  for (const [to, why] of [
    ['logs/day0.log', 'it is not a folder'],
    ...(process.platform === 'linux' ? [['/proc/nope', 'cannot take frozen buckets']] : []),
    ['.logidx/cache', 'the store has another use for it'],
    ['s3://logs/shelf', '--to takes a folder'],
  ]) {
    const { status, stderr } = run('freeze', '--before', 'now', '--to', to);
    expect([status, stderr.split(why).length]).toEqual([2, 2]);
  }
  expect(states()).toEqual(['warm', 'warm', 'warm']);
});

test('the thaw command that a search gives has its list of terms', async () => {
  const { folder, run, ok, states } = await threeDays();
  ok('freeze', '--before', 'now');
  writeFileSync(join(folder, 'terms.txt'), 'bravo\n');
  const [, command] = /run: logidx (.*)/.exec(run('search', 'line', '--terms-from', 'terms.txt').stderr);
  ok(...command.split(' '));
  expect(states()).toEqual(['frozen', 'warm', 'frozen']);
});

test("the thaw command that a search gives has the search's order", async () => {
  const { run, ok, found } = await threeDays();
  ok('freeze', '--before', '2026-03-15');
  const [, flags, query] = /run: logidx (.*) '(.*)'/.exec(run('search', '* | head 1', '--oldest-first').stderr);
  ok(...flags.split(' '), query);
  expect(found('* | head 1')).toEqual([ALL[0]]);
});

test('a search names the frozen buckets that may hold it, and thaw restores just those until they are frozen again', async () => {
  const { store, run, ok, found, states } = await threeDays('frozen_after = "1d"');
  ok('maintain');
  expect(filesHolding(store, 'bravo line')).toEqual([expect.stringMatching(/frozen\/main\/.*\.tar$/)]);
  expect(run('search', 'absent').status).toBe(1);
  const { status, stderr } = run('search', 'alpha OR bravo', '--stats', 'json');
  expect(status).toBe(2);
  expect(stderr).toContain("2 frozen buckets may hold this.\nTo restore them, run: logidx thaw 'alpha OR bravo'");
  expect(JSON.parse(stderr.trim().split('\n').at(-1)).buckets).toMatchObject({ unavailable: 2, skippedByFilter: 1 });
  expect(run('search', '* | stats count').status).toBe(2);

  expect(ok('thaw', 'alpha OR bravo')).toMatch(/^Thawed 2 buckets/);
  ok('maintain');
  expect(states()).toEqual(['warm', 'warm', 'frozen']);
  expect(found('alpha OR bravo')).toEqual([...DAYS[0], ...DAYS[1]]);
  ok('freeze', '--before', '2026-03-15');
  expect(states()).toEqual(['frozen', 'warm', 'frozen']);
});

test('thaw follows a subsearch from one frozen bucket to another, and writes no lookup', async () => {
  const { folder, store, ok, states } = await threeDays();
  ok('freeze', '--before', 'now', '--to', 'shelf');
  expect(readdirSync(join(folder, 'shelf/main'))).toHaveLength(3);
  ok('thaw', '[search alpha | head 1 | eval n=n+86400-199 | fields n] | outputlookup seen.csv');
  expect(states()).toEqual(['warm', 'warm', 'frozen']);
  expect(existsSync(join(store, 'lookups/seen.csv'))).toBe(false);
});

test('ingest applies the settings, and deletes only if told to', async () => {
  const { folder, run, ok, found, states } = await threeDays('frozen_after = "30d"\ndelete_instead_of_freezing = true');
  expect(ok('maintain', '--dry-run')).toMatch(/^Would delete 3 buckets/);
  const line = `${new Date().toISOString()} INFO fresh`;
  writeFileSync(join(folder, 'logs/new.log'), `${line}\n`);
  expect(run('ingest', 'logs').stderr).toMatch(/Deleted 3 buckets of index main .* for frozen_after = "30d"/);
  expect(states()).toEqual(['warm']);
  expect(found()).toEqual([line]);
});

test('a bad setting or argument is refused with its cause', async () => {
  const { store, run } = await threeDays();
  expect(run('freeze', '--before', 'soon').stderr).toContain('"soon" is not a time');
  expect(run('maintain', '--index', 'web').stderr).toContain('There is no index "web".');
  expect(run('offload').stderr).toContain('There is nowhere to offload to.');
  expect(run('offload', 's3://me:hunter2@logs').stderr).not.toContain('hunter2');
  appendFileSync(join(store, 'logidx.toml'), 'frozen_after = "3m"\n');
  expect(run('maintain')).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('line 3: "frozen_after" must be an age'),
  });
});

test('a setting that is misplaced or does nothing is pointed out', async () => {
  const { store, run } = await threeDays();
  for (const [settings, message] of [
    ['frozen_after = "1d"', '"frozen_after" is in the wrong place'],
    ['[index.main]\ncache_size = "1GB"', 'Put it above the first table.'],
    ['[index.*]', 'Write [index."*"], with the quotes.'],
    ['[[index.main]]', 'must be in a table headed [index.NAME]'],
    ['[index.main]\ncold_after = 30', 'must be an age such as'],
    ['[index.main]\ncold_path = "s3://logs"', 'must be a folder'],
    ['[index.main]\nremote_after = "1d"', 'remote_after does nothing for index main without remote.'],
    ['[index.mian]\nmerge = false', 'index mian, which the store does not have.'],
  ]) {
    writeFileSync(join(store, 'logidx.toml'), settings);
    expect(run('maintain', '--dry-run').stderr).toContain(message);
  }
});
