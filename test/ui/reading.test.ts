import { appendFileSync, existsSync, readdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { logidx } from '../support/cli.js';
import { asText, logLines, scratch } from '../support/scratch.js';
import { inUi } from '../support/terminal.js';

const [ENTER, ESCAPE] = ['\r', '\x1b'];

const twoMachines = (count = 3000) =>
  scratch({
    'logs/web1/app.log': asText(logLines('one', 0, count)),
    'logs/web2/app.log': asText(logLines('two', 0, count)),
  });

async function quit(ui) {
  ui.child.write('\x03');
  expect(await ui.exit).toBe(0);
}

test('with paths it shows only those, by the rules of the store, and leaves nothing behind', async () => {
  const folder = twoMachines(5);
  const TMPDIR = scratch();
  logidx(folder, ['ingest', 'logs']);
  const config =
    '[[source]]\npath = "*.log"\nhost_segment = -2\n[index."*"]\ncold_after = "1s"\ncold_path = "../cold"\n';
  writeFileSync(join(folder, '.logidx/logidx.toml'), config);
  const ui = inUi(folder, ['logs/web1'], { env: { TMPDIR } });
  await ui.shows(/\* +5 events in/);
  await ui.press(`/host=web1 n=3${ENTER}`, / 1 event in/);
  await quit(ui);
  expect(ui.screen()).toBe("logidx search --in logs/web1 'host=web1 n=3'");
  expect([readdirSync(TMPDIR), readdirSync(join(folder, '.state/logidx'))]).toEqual([[], ['history']]);
  expect(logidx(folder, ['search', '-c', '*']).stdout).toBe('10\n');
});

test('piping into it twice doubles nothing', async () => {
  const folder = twoMachines(5);
  for (const _ of [1, 2]) {
    const ui = inUi(folder, [], { shell: 'cat logs/web1/app.log | "$@"' });
    await ui.shows(/\* +5 events in/);
    await quit(ui);
  }
  expect(existsSync(join(folder, '.logidx'))).toBe(false);
});

test('the store of a UI that was killed is removed by the next', async () => {
  const [folder, TMPDIR] = [twoMachines(5), scratch()];
  const killed = inUi(folder, ['logs'], { env: { TMPDIR } });
  await killed.shows(/10 events in/);
  process.kill(-killed.child.pid, 'SIGKILL');
  await killed.exit;
  const next = inUi(folder, ['logs'], { env: { TMPDIR } });
  await next.shows(/10 events in/);
  await quit(next);
  expect(readdirSync(TMPDIR)).toEqual([]);
});

test('on a store it says when the logs have changed, and when nothing feeds a tail', async () => {
  const folder = twoMachines(5);
  logidx(folder, ['ingest', 'logs']);
  appendFileSync(join(folder, 'logs/web1/app.log'), 'more\n');
  const ui = inUi(folder);
  await ui.shows('logs/web1/app.log has changed since the last ingest', 'logidx ingest logs');
  await ui.press('f', 'Nothing is writing to the store');
});

test('one key shows all sources around an event, and a new query keeps the place', async () => {
  const ui = inUi(twoMachines(), ['logs', '-q', 'one n=1000']);
  await ui.shows(/ 1 event in/, /▌.* web1\/app INFO one line n=1000/);
  await ui.press(
    'a',
    /❯ \* +6,000 events/,
    /▌.*one line n=1000\n.* web2\/app INFO two line n=1000/,
    'n=999',
    'web1/app.log:1001',
  );
  await ui.press(`/two${ENTER}`, /3,000 events/, /▌.*two line n=1000/);
  await ui.press(`/* | stats count${ENTER}`, / 1 row in/);
  await ui.press(`/one${ENTER}`, /3,000 events/, /▌.*one line n=1001/);
  await ui.press(`/*${ENTER}G`, /▌.*two line n=2999/);
  await ui.press(`/one${ENTER}`, /3,000 events/, /▌.*one line n=2999/);
});

test('find moves among the results, near or far, and filters nothing', async () => {
  const ui = inUi(twoMachines(), ['logs']);
  await ui.shows(/6,000 events in/);
  await ui.press(`FINE n=2990${ENTER}`, /▌.*two line n=2990/);
  await ui.press('N', /▌.*one line n=2990/);
  await ui.press(
    `Fne line n=77${ENTER}`,
    'No later match',
    /▌.*one line n=77\n/,
    /❯ \* +6,000 events/,
    'two line n=78',
  );
  await ui.press('n', /▌.*one line n=770\n/);
  await ui.press('c', 'In its file', /▌▶771 .*n=770/);
  await ui.press(`Fn=2500${ENTER}`, /▌ *2,501 .*n=2500/);
  await ui.press(`Fabsent${ENTER}`, 'There is no match of "absent"');
});

test('keys that look for an event wait for the rows of a new search', async () => {
  const ui = inUi(twoMachines(), ['logs']);
  await ui.shows(/6,000 events in/);
  await ui.press(`/two${ENTER}Fn=2990${ENTER}`, /3,000 events/, /▌.*two line n=2990/);
  await ui.press('m', /◆.*two line n=2990/);
  await ui.press(`gFn=77${ENTER}`, /▌.*two line n=77\n/);
  await ui.press('G{', /◆.*two line n=2990/, /Events.*app.log:2991/);
  await ui.press('gn', /▌.*two line n=77\n/);
});

test('marks and notes last, even through a rotation, and are saved as a timeline', async () => {
  const folder = twoMachines();
  const first = inUi(folder, ['logs', '-q', 'one (n=10 OR n=20 OR n=2000)']);
  await first.shows(/ 3 events in/);
  await first.press(`gMthe <first> sign${ENTER}jmjmkm`, '✎ the <first> sign', /◆.*n=2000/, /▌.*n=20\n/);
  await quit(first);
  expect(readFileSync(join(folder, '.state/logidx/marks.jsonl'), 'utf8')).not.toContain('INFO');
  renameSync(join(folder, 'logs/web1/app.log'), join(folder, 'logs/web1/app.log.1'));

  const ui = inUi(folder, ['logs']);
  await ui.shows(/6,000 events in/);
  await ui.press('{', /◆.*one line n=2000\n.*two line n=2000/);
  await ui.press("'", /Marks.*\n◆.*n=10\n.*✎ the <first> sign\n◆.*n=2000\n/);
  await ui.press(`st.md${ENTER}`, 'Saved 2 marks to t.md');
  const entry = (title, n) =>
    `## 2026-03-14 ${title}\n\nSOURCE:${n + 1} on HOST\n\n\`\`\`\n${logLines('one', n, 1)}\n\`\`\`\n`;
  expect(
    readFileSync(join(folder, 't.md'), 'utf8').replace(/^.*web1.app.log.1(:\d+) on .*/gm, 'SOURCE$1 on HOST'),
  ).toBe(
    ['# Timeline\n', entry('00:00:10.000 +00:00 the &lt;first&gt; sign', 10), entry('00:33:20.000 +00:00', 2000)].join(
      '\n',
    ),
  );
  await ui.press(ENTER, /1 Events/, /◆.*one line n=10\n.*✎.*\n.*two line n=10\n/);

  const other = inUi(folder, ['logs/web2']);
  await other.shows(/3,000 events in/);
  await other.press("'", 'None of these events is marked');
});

test('JSON fills a small screen with messages, takes columns, and has patterns by name', async () => {
  const record = (i) => ({
    time: new Date(1_773_446_400_000 + i * 1000),
    level: 'info',
    trace: 'f'.repeat(200),
    user: `u${i}`,
    msg: `step ${i}`,
  });
  const trail = ['CreateUser', 'DeleteUser', 'CreateUser', 'AssumeRole', 'ListBuckets', 'GetObject'].map(
    (eventName) => ({
      eventTime: '2026-03-13T00:00:00Z',
      eventSource: 'iam.amazonaws.com',
      eventName,
    }),
  );
  const lines = (records) => asText(records.map((each) => JSON.stringify(each)));
  const folder = scratch({
    'logs/api.log': lines(Array.from({ length: 40 }, (_, i) => record(i))),
    'logs/trail.json': lines(trail),
  });
  const ui = inUi(folder, ['logs']);
  await ui.shows(/46 events in/, /▌.* step 39 {2}trace=/, /\d+ bucket/);
  expect(ui.screen().match(/ step \d+/g).length).toBeGreaterThanOrEqual(11);
  await ui.press(`${ENTER}jjjC`, 'user is now a column');
  await ui.press(ESCAPE, /\n +user *\n.* u\d+ +step \d+/, / u39 +step 39/);
  await ui.press('J', /u38 +\{"time"/);
  await ui.press('3', /2 .*CreateUser iam.amazonaws.com/, /1 .*GetObject iam/);
  await ui.press(`j${ENTER}`, /CreateUser.* 2 events in/);
});

test('records of one line are marked apart, a pair is found, and a mark outside the results is passed', async () => {
  const Records = [1, 2, 3].map((n) => ({
    pad: 'p'.repeat(300),
    eventTime: `2026-03-13T00:00:0${n}Z`,
    eventName: `Call${n}`,
    n,
  }));
  const files = { 'logs/trail.json': JSON.stringify({ Records }), 'logs/z.log': asText(logLines('z', 0, 2)) };
  const ui = inUi(scratch(files), ['logs']);
  await ui.shows(/5 events in/);
  await ui.press(`Fn=2${ENTER}`, /▌.*Call2/);
  await ui.press('mjmj', /◆.*Call2.*\n◆.*Call3/);
  expect(ui.screen().match(/◆/g)).toHaveLength(2);
  await ui.press(`/NOT Call3${ENTER}`, /4 events in/, /▌.*n=0/);
  await ui.press('{', /Events.*trail.json:1/);
  await ui.press('{', 'There is no earlier mark');
});

test("with paths it reads the store's lookups, and refuses to write what would be lost", async () => {
  const folder = twoMachines(5);
  logidx(folder, ['search', '| makeresults | eval n=3, word="three" | outputlookup words']);
  const ui = inUi(folder, ['logs', '-q', '* | lookup words n | stats count BY word']);
  await ui.shows(/three +2/);
  await ui.press(`/* | outputlookup lost${ENTER}`, 'would be lost when you quit');
});
