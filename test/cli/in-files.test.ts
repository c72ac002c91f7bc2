import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { appendFileSync, cpSync, readdirSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { BIN, environment, jsonLines, logidx, PATIENCE, ROOT, start, watched } from '../support/cli.js';
import { onPosix } from '../support/posix.js';
import { asText, logLines, scratch } from '../support/scratch.js';

const APP = logLines('app', 0, 20);
const inShell = (cwd, script) =>
  spawnSync('sh', ['-c', `logidx() { "$0" "${BIN}" "$@"; }; ${script}`, process.execPath], {
    cwd,
    env: environment(),
    encoding: 'utf8',
  });

test('it gives what a store of the logs gives, and leaves nothing behind', () => {
  const [folder, temporary] = [scratch(), scratch()];
  cpSync(join(ROOT, 'sample-logs'), join(folder, 'logs'), { recursive: true, preserveTimestamps: true });
  const env = { TMPDIR: temporary, XDG_STATE_HOME: temporary };
  const searches = [
    ['error user=bob'],
    ['order=482113 | transaction trace | table _time eventcount'],
    ['[search user=bob error | head 1 | fields trace] | stats count BY sourcetype'],
    ['_level>=warn earliest=newest-1d | timechart span=6h count'],
    ['| tstats count BY sourcetype'],
    ['NumberFormatException', '-A', '1', '-B', '2', '-H'],
    ['--around', 'oldest', '--window', '1h', '--oldest-first'],
  ];
  const direct = searches.map((args) => logidx(folder, ['search', ...args, '--in', 'logs'], { env }));
  expect([readdirSync(folder), readdirSync(temporary)]).toEqual([['logs'], []]);
  logidx(folder, ['ingest', 'logs']);
  for (const [i, args] of searches.entries())
    expect(direct[i], args[0]).toMatchObject({ status: 0, stdout: logidx(folder, ['search', ...args]).stdout });
  expect(direct[0].stderr).toMatch(/^7 events in .*; read 2.0 MiB of 59 logs, and parsed [\d.]+% of it\n$/);
});

onPosix('it takes several paths, archives and standard input, and ignores a store', () => {
  const folder = scratch({
    'a.log': asText(APP),
    'b.log.gz': gzipSync(asText(logLines('zip', 20, 5))),
    'c/d.log': asText(logLines('tar', 30, 5)),
  });
  execFileSync('tar', ['czf', 'c.tgz', 'c'], { cwd: folder });
  logidx(folder, ['ingest', 'c']);
  const args = [
    'search',
    '* | stats count BY source',
    ...['a.log', 'b.log.gz', 'c.tgz', '-'].flatMap((path) => ['--in', path]),
  ];
  const { stdout } = logidx(folder, args, { input: asText(logLines('pipe', 0, 3)) });
  expect(stdout.replaceAll(`${folder}/`, '')).toBe('source,count\na.log,20\nb.log.gz,5\nc.tgz!/c/d.log,5\nstdin,3\n');
  expect(inShell(folder, 'cat b.log.gz | logidx search n=21 --in - -A 1').stdout).toBe(asText(logLines('zip', 21, 2)));
});

test("the store's rules and the flags of ingest say how files are read", () => {
  const folder = scratch({
    '.logidx/logidx.toml': '[[source]]\npath = "app.log"\nhost_segment = -2\n[macros]\nfirst = "n=0"\n',
    'logs/web1/app.log': asText(APP),
    'logs/web2/app.log': asText(APP),
    'logs/web2/other.txt': asText(APP),
  });
  const args = [
    'search',
    '`first` | stats count BY host sourcetype',
    '--in',
    'logs',
    '--include',
    '*.log',
    '--sourcetype',
    'mine',
  ];
  expect(logidx(folder, args).stdout).toBe('host,sourcetype,count\nweb1,mine,1\nweb2,mine,1\n');
  expect(logidx(folder, ['search', 'x', '--host', 'web1']).stderr).toContain('Put host=web1 in the query.');
});

test('a long pipe is read twice for a subsearch or for neighbours', () => {
  const input = asText(logLines('x'.repeat(200), 0, 80_000));
  const search = (...args) => logidx(scratch(), ['search', '--in', '-', ...args], { input }).stdout;
  expect(search('[search n=79999 | fields n] | table n')).toBe('n\n79999\n');
  expect(jsonLines(search('n=79998', '-C', '1', '--format', 'json')).map(({ n }) => n)).toEqual([
    '79997',
    '79998',
    '79999',
  ]);
});

test('what cannot be read is named, and the rest is searched', () => {
  const cut = gzipSync(asText(logLines('cut', 0, 5000))).subarray(0, 9000);
  const folder = scratch({ 'a.log': asText(APP), 'cut.gz': cut, blob: Buffer.alloc(5000, '\x02\x03\x80') });
  const { status, stdout, stderr } = logidx(folder, ['search', 'n=3', '--in', '.', '--in', 'gone.log']);
  expect({ status, stdout }).toEqual({
    status: 2,
    stdout: expect.stringMatching(/^(?:.* (?:app|cut) line n=3\n){2}$/),
  });
  expect(stderr).toMatch(
    /note: blob: Skipped: it is a binary file.*error: gone.log: There is no such.*error: cut.gz: /s,
  );
  expect(logidx(folder, ['search', 'x', '--in', 'gone.log'])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('no readable file'),
  });
  expect(logidx(folder, ['search', 'absent', '--in', 'a.log'])).toMatchObject({ status: 1, stdout: '' });
});

test.each([['a.log'], ['-']])('a time limit stops a runaway regex in %s', (path) => {
  const input = `${'a'.repeat(60)}!\n`;
  const search = (regex, limit) =>
    logidx(scratch({ 'a.log': input }), ['search', '--regex', regex, '--in', path, '--timeout', limit], { input });
  expect(search('a!', '60')).toMatchObject({ status: 0, stdout: input });
  expect(search('(a+)+$', '1')).toMatchObject({ status: 2, stderr: expect.stringContaining('time limit') });
});

onPosix('a search that is typed as for grep says how to use --in', () => {
  const folder = scratch({ 'app.log': asText(APP) });
  const command = 'run: logidx search n=3 --in app.log\n';
  expect(logidx(folder, ['search', 'n=3', 'app.log'])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining(command),
  });
  expect(inShell(folder, 'cat app.log | logidx search n=3').stderr).toContain('add: --in -');
  logidx(folder, ['ingest', 'app.log']);
  expect(logidx(folder, ['search', 'n=3', 'app.log']).stderr).toContain(command);
  expect(inShell(folder, 'cat app.log | logidx search n=3').stderr).toContain('add: --in -');
  expect(inShell(folder, 'echo n=3 | logidx search --terms-from -').stderr).not.toContain('--in');
});

onPosix('--follow gives the last matches, then new lines, new files and rotations, each once', async () => {
  const folder = scratch({ 'logs/app.log': asText(APP) });
  const path = join(folder, 'logs/app.log');
  const tail = start(folder, ['search', '--follow', 'line NOT n=21', '--in', 'logs']);
  const expected = APP.slice(10);
  const shows = (lines) => {
    expected.push(...lines);
    return expect.poll(() => tail.stdout, PATIENCE).toBe(asText(expected));
  };
  await shows([]);
  appendFileSync(path, asText(logLines('app', 20, 2)));
  await shows(logLines('app', 20, 1));
  renameSync(path, `${path}.1`);
  writeFileSync(path, asText(logLines('new', 30, 2)));
  await shows(logLines('new', 30, 2));
  expect(await tail.end('SIGINT')).toBe(0);
  expect(readdirSync(folder)).toEqual(['logs']);
});

onPosix('--follow gives all of a pipe as it comes, and ends with it', async () => {
  const child = spawn(process.execPath, [BIN, 'search', '-f', 'line | table n', '--in', '-'], {
    cwd: scratch(),
    env: environment(),
  });
  const tail = watched(child);
  child.stdin.write(asText(APP));
  await expect.poll(() => tail.stdout, PATIENCE).toBe(asText(['n', ...APP.keys()]));
  child.stdin.end(asText(logLines('app', 20, 1)));
  expect(await tail.exit).toBe(0);
  expect(tail.stdout).toMatch(/\n19\n20\n$/);
});

onPosix("a shell's glob after --in gives paths, and a suggested command keeps the flags", () => {
  const folder = scratch({ 'a.log': 'boom 1\n', 'b.log': 'boom 2\nsee c.log\n', 'c.log': 'calm\n' });
  for (const line of ['boom --in *.log -c', '-c --in *.log boom', '--regex --in *.log bo+m -c'])
    expect(inShell(folder, `logidx search ${line}`).stdout, line).toBe('2\n');
  expect(inShell(folder, 'logidx search --in b.log c.log').stdout).toBe('see c.log\n');
  expect(inShell(folder, "logidx search --regex --in a.log bo+m '| stats count'").stdout).toBe('count\n1\n');
  expect(inShell(folder, 'logidx search --regex bo+m b.log -A1').stderr).toContain('--regex bo+m --in b.log -A1');
  expect(inShell(folder, 'logidx search --regex a --regex b --in .').stderr).toContain('Give one pattern');
  expect(inShell(folder, 'logidx search -v boom --in .').stderr).toContain('write NOT before a term');
  expect(inShell(folder, 'echo a | logidx search -f zz --in -').status).toBe(1);
});
