import { join } from 'node:path';
import { expect, test } from 'vitest';
import { logidx, PATIENCE, ROOT } from '../support/cli.js';
import { asText, logLines, scratch } from '../support/scratch.js';
import { inTerminal } from '../support/terminal.js';

async function shown(folder, args, options) {
  const session = inTerminal(folder, args, options);
  await session.exit;
  return Object.assign(session, {
    text: session
      .screen()
      .replace(/in [\d.]+ m?s$/m, 'in some time')
      .replace(/ {5,}(?=(over )?\d+ \w+ in some)/, '  '),
  });
}

function withSamples() {
  const folder = scratch();
  logidx(folder, ['ingest', join(ROOT, 'sample-logs')]);
  return folder;
}

test('a search marks its matches, and draws the buckets that it skipped', async () => {
  const { text, output } = await shown(withSamples(), ['search', 'error user=bob']);
  expect(output).toContain('\x1b[1m\x1b[31muser=bob');
  expect(text.split('\n').slice(-4).join('\n')).toMatchInlineSnapshot(`
    "error user=bob  7 events in some time
    ░░░░░░░░░░███░░░   Mar 2 → Mar 15
    16 buckets  · 0 skipped by time  ░ 13 by Bloom filter  ▒ 0 by lexicon  █ 3 searched
    inflated 3 of 16 slices: 0.056% of 2.0 MiB"
  `);
});

test('it shows the newest 50, and says how to get the rest', async () => {
  const folder = scratch({ 'app.log': asText(logLines('app', 0, 60)) });
  logidx(folder, ['ingest', 'app.log']);
  const { text } = await shown(folder, ['search', 'app']);
  expect(text.match(/^app\.log:\d+ /gm)).toHaveLength(50);
  expect(text).toMatch(/^app\.log:60 .*These are the newest 50\. For the rest, add --limit 0/s);
  expect((await shown(folder, ['search', 'app', '--limit', '0'])).text.match(/^app\.log:/gm)).toHaveLength(60);
});

test.each([[[]], [['--format', 'csv']], [['--format', 'json']], [['--format', 'table']], [['| table note']]])(
  'control characters in logs and in their names are shown, never obeyed: %j',
  async (more) => {
    const folder = scratch({
      'logs/\x1b[2Jname.log': '2026-03-14T09:00:00Z hit note="\x1b]0;title\x07\x1b[2J\u009b2J"\n',
    });
    const ingest = await shown(folder, ['ingest', 'logs']);
    const search = await shown(folder, ['search', 'hit', ...more], { env: { NO_COLOR: '1' } });
    const sources = await shown(folder, ['sources']);
    for (const { output } of [ingest, search, sources]) expect(output).not.toMatch(/\x1b\[2J|\x1b\]|\x07|\x9b/);
    expect(search.output).toMatch(/\\x07|\\u0007/);
  },
);

test('top draws bars, and timechart a chart', async () => {
  const folder = withSamples();
  const draw = async (query) => (await shown(folder, ['search', query, '--stats', 'none'], { cols: 80 })).text;
  expect(await draw('sourcetype=access_combined | top 3 status')).toMatchInlineSnapshot(`
    "status  count    percent
       200   5393  79.848978  ████████████████████████████████████████
       201    929  13.754812  ██████▉
       404    132   1.954397  █"
  `);
  expect(await draw('error | timechart span=1d count by sourcetype limit=2')).toMatchInlineSnapshot(`
    "    json  peak at 2026-03-11 00:00
    12 ┤                                    ████            ▃▃▃▃
       │▃▃▃▃                                ████            ████
       │████████▅▅▅▅▅▅▅▅████████████████████████▃▃▃▃▃▃▃▃▃▃▃▃████
     0 ┤████████████████████████████████████████████████████████
        logfmt  peak at 2026-03-11 00:00
    31 ┤                                    ████
       │▇▇▇▇▂▂▂▂▃▃▃▃    ▁▁▁▁▁▁▁▁            ████    ▃▃▃▃    ▁▁▁▁
       │████████████▅▅▅▅████████▆▆▆▆▁▁▁▁▄▄▄▄████▄▄▄▄████    ████
     0 ┤████████████████████████████████████████████████▆▆▆▆████
        OTHER  peak at 2026-03-11 00:00
    10 ┤                                    ████
       │                                    ████
       │▂▂▂▂▂▂▂▂▂▂▂▂▂▂▂▂▂▂▂▂▂▂▂▂▂▂▂▂▂▂▂▂▂▂▂▂████▂▂▂▂▂▂▂▂▂▂▂▂▂▂▂▂
     0 ┤████████████████████████████████████████████████████████
       └────────────────────────────────────────────────────────
        2026-03-02 00:00                        2026-03-15 00:00
    Add --format table for the figures."
  `);
});

test('a table lines up wide characters, and wraps what does not fit', async () => {
  const rows = `name,n,note\n日本語,1,short\nab,200,${'word '.repeat(12).trim()}`;
  const { text } = await shown(scratch(), ['search', `| makeresults format=csv data="${rows}"`], { cols: 50 });
  expect(text).toMatchInlineSnapshot(`
    "name      n  note
    日本語    1  short
    ab      200  word word word word word word word
                 word word word word word"
  `);
});

test('ingest shows its progress while it runs, and leaves only a summary', async () => {
  const folder = scratch({ 'app.log': asText(logLines('app', 0, 100)) });
  const session = inTerminal(folder, ['ingest', '--follow', 'app.log']);
  await expect.poll(session.screen, PATIENCE).toBe('100 new events. Waiting for more; Ctrl-C stops.');
  session.child.write('\x03');
  expect(await session.exit).toBe(0);
  expect(session.screen()).toMatch(
    /^Indexed 100 events \(4\.\d KiB\) from 1 source into 1 bucket of \.logidx in [^\n]*$/,
  );
  expect(session.output.lastIndexOf('\x1b[?25h')).toBeGreaterThan(session.output.lastIndexOf('\x1b[?25l'));
});
