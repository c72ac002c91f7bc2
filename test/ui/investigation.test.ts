import { appendFileSync, cpSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { jsonLines, logidx, ROOT } from '../support/cli.js';
import { asText, logLines, scratch } from '../support/scratch.js';
import { inUi } from '../support/terminal.js';

const [ENTER, ESCAPE, TAB, UP, RIGHT] = ['\r', '\x1b', '\t', '\x1b[A', '\x1b[C'];

function withSamples(folder = scratch()) {
  cpSync(join(ROOT, 'sample-logs'), join(folder, 'logs'), { recursive: true, preserveTimestamps: true });
  return folder;
}

let samples;
beforeAll(() => {
  samples = withSamples(mkdtempSync(join(tmpdir(), 'logidx-test-')));
  logidx(samples, ['ingest', 'logs']);
  return () => rmSync(samples, { recursive: true });
});

async function onSamples(query, options) {
  const folder = scratch();
  cpSync(join(samples, '.logidx'), join(folder, '.logidx'), { recursive: true });
  const ui = inUi(folder, ['--query', query], options);
  await ui.shows(/ (events?|rows?) in /, '▌');
  return Object.assign(ui, { folder });
}

test("from a customer's complaint to the deploy that caused it", async () => {
  const folder = withSamples();
  const ui = inUi(folder, ['logs']);
  await ui.shows(/^ ❯ \* +16,018 events in/);

  await ui.press(`/error user=bob${ENTER}`, / 7 events in/, /░ 1\d (by )?Bloom/, '█ 3 searched', 'checkout failed');
  await ui.press(ENTER, /order +482113/, 'logs/shop/shop-2026-03-11.log:306', /305 .*user=carol/);
  await ui.press('jjjp', /❯ 482113 +\d+ events in/, 'payments', 'shop');
  await ui.press(`/ error${ENTER}g`, /❯ 482113 error +21 events in/, '▸ 4 more lines  java.lang.NumberFormatException');
  expect(ui.screen()).not.toContain('at com.example');
  await ui.press('z', 'at com.example.ledger.Amount.parse');
  await ui.press(ENTER, /client +payments-4.18.0/);
  await ui.press(RIGHT, '  "msg": "ledger refused the posting",');
  await ui.press(`q/payments-4.18.0 sourcetype=csv${ENTER}`, / 2 events in/, 'Format amounts', 'rollback');

  await ui.press('u', /❯ 482113 error +21 events in/, /▌03-11 14:02:03 E payments/);
  ui.child.write('q');
  expect(await ui.exit).toBe(0);
  expect(ui.screen()).toBe("logidx search --in logs '482113 error'");
});

test('fields filter for a value and against it, and lead to tables and charts', async () => {
  const ui = await onSamples('error order=482113');
  await ui.press('2', /▌source +3/);
  await ui.press('j', /json +7 +33%/);
  await ui.press(`${RIGHT}x`, /NOT sourcetype=CASE\(json\) +14 events in/, /▌sourcetype +2/);
  await ui.press('t', /2 rows in/, /sourcetype +count +percent/, /▌\w+ +7 +50\S* +█/);
  await ui.press(ENTER, /NOT sourcetype=CASE\(json\) sourcetype=CASE\(\w+\)\s+7 events in/);
  await ui.press(`/error | timechart span=1d count${ENTER}`, '1 Chart', 'peak at 2026-03-');
  await ui.press('v', /▌2026-03-02 00:00:00 +\d+/);
  await ui.press(`j${ENTER}`, '❯ error earliest=2026-03-03 latest=2026-03-04', /▌03-03 /);
});

test('hiding a pattern takes away just its events, and the query says so', async () => {
  const ui = await onSamples('error order=482113', { cols: 160, rows: 50 });
  await ui.press('3', /▌7 .*rejected order=<\*>/, 'ledger refused the posting');
  await ui.press('jx', /NOT .*"ledger refused the posting"\)? +14 events in/, /▌7 .*checkout failed/);
  ui.child.write('q');
  await ui.exit;
  const [, query] = /^logidx search '(.*)'$/.exec(ui.screen());
  expect(jsonLines(logidx(ui.folder, ['search', '--format', 'json', query]).stdout)).toHaveLength(14);
});

test('each bucket says what became of it', async () => {
  const ui = await onSamples('482113');
  await ui.press('4', 'Searched: nothing ruled it out', /state +warm/, /\d+% full/);
  await ui.press('n', 'Skipped by its Bloom filter, which rules out 482113.');
  await ui.press(ENTER, /❯ 482113 earliest=2026-03-1\S+ latest=/, /· [1-9]\d* (skipped by )?time/);
});

test('zooming and panning write the time range, and keys jump to times and errors', async () => {
  const ui = await onSamples('*');
  await ui.press(`t03-11 14:02${ENTER}`, /▌03-11 14:02:/);
  await ui.press('+', /❯ earliest=2026-03-09T\S+ latest=2026-03-13/, /▌03-11 14:02:/);
  await ui.press('>', /❯ earliest=2026-03-11T\S+ latest=2026-03-1[45]/);
  await ui.press('0', /❯ \* +16,018 events/);
  await ui.press(`t03-11 14:56${ENTER}`, /▌03-11 14:56/);
  await ui.press('e', /▌03-11 14:57:20 E ledger/);
  await ui.press('c', 'In its file', /▌▶ *83 E 2026-03-11T15:57:20/);
  await ui.press('g', /▌ +1 . 2026-03-11T/);
  await ui.press('G', /▌ +\d+ . 2026-03-1(1T2|2T0)/);
});

test('the search bar completes, marks a syntax error, and remembers', async () => {
  const ui = await onSamples('error user=bob');
  await ui.press('/NumberF', 'numberformatexception  7 events');
  await ui.press(`${TAB} OR use`, '❯ numberformatexception OR use', /user= +field/);
  await ui.press('r=bo', /bob +\d+ recent events/);
  await ui.press(`${TAB} | timec`, /user=bob \| timec\n +timechart +Sums up/);
  await ui.press(ENTER, 'There is no command "timec".');
  const [query, caret] = ui.screen().split('\n');
  expect(caret.indexOf('^')).toBe(query.indexOf('timec'));
  await ui.press(`\x0bstats count${ENTER}`, / 1 row in/);
  ui.child.write('q');
  await ui.exit;

  const again = inUi(ui.folder);
  await again.shows('16,018 events');
  await again.press(`/${UP}${UP}`, /❯ error user=bob\n/);
  await again.press(ESCAPE, 'q quit');
  await again.press(`/NumberFormatExcepton${ENTER}`, 'No results', /numberformatexception/i);
});

test('saving writes every result, and never over a file', async () => {
  const ui = await onSamples('sourcetype=logfmt');
  await ui.press(`sout.json${ENTER}`, /Saved .* to out.json/);
  const expected = logidx(ui.folder, ['search', '--oldest-first', '--format', 'json', 'sourcetype=logfmt']).stdout;
  await ui.press(`sout.json${ENTER}`, 'out.json cannot be made: file already exists');
  expect(readFileSync(join(ui.folder, 'out.json'), 'utf8')).toBe(expected);
  await ui.press('y', 'Copied: logidx search sourcetype=logfmt');
  expect(ui.output).toContain(`\x1b]52;c;${btoa('logidx search sourcetype=logfmt')}\x07`);
});

test('a search that writes runs only when Enter is pressed on it', async () => {
  const ui = await onSamples('error user=bob | stats count | outputlookup append=t seen.csv');
  await ui.press('+', 'This search writes');
  await ui.press(ESCAPE, 'q quit');
  await ui.press('f', 'run only when you ask');
  expect(logidx(ui.folder, ['search', '| inputlookup seen.csv']).stdout).toBe('count\n7\n');
});

test('a live tail follows the file, and pauses when the reader moves up', async () => {
  const folder = scratch({ 'app.log': asText(logLines('app', 0, 50)) });
  const ui = inUi(folder, ['app.log']);
  await ui.shows(/\* +50 events in/);
  await ui.press('f', '● live');
  appendFileSync(join(folder, 'app.log'), asText(logLines('app', 50, 2)));
  await ui.shows(/▌.* n=51/, '52 events');
  await ui.press('k', 'The tail is paused', /▌.* n=50/);
  appendFileSync(join(folder, 'app.log'), asText(logLines('app', 52, 3)));
  await ui.shows('3 new: r');
  await ui.press('r', '55 events', /▌.* n=50/);
  await ui.press('G', /▌.* n=54/);
});

test('a new search ends one that would never finish, and keys work meanwhile', async () => {
  const folder = scratch({ 'app.log': asText([...logLines('app', 0, 5), `2026-03-15T00:00:00Z ${'a'.repeat(60)}!`]) });
  logidx(folder, ['ingest', 'app.log']);
  const ui = inUi(folder, ['--query', '* | where match(_raw, "(a+)+$")']);
  await ui.shows('Searching …');
  await ui.interrupt('?', 'live tail, on and off');
  await ui.interrupt('q', 'Searching …');
  await ui.interrupt(ESCAPE, 'The search was stopped');
  await ui.press(`r/n=3${ENTER}`, / 1 event in/);
  ui.child.write('q');
  expect(await ui.exit).toBe(0);
});
