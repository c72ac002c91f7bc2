import { join } from 'node:path';
import { expect, test } from 'vitest';
import { logidx, PATIENCE } from '../support/cli.js';
import { asText, logLines, scratch } from '../support/scratch.js';
import { inUi } from '../support/terminal.js';

function storeOf(lines, more = {}) {
  const folder = scratch({ 'app.log': asText(lines), ...more });
  logidx(folder, ['ingest', 'app.log']);
  return folder;
}

function expectRestored({ terminal, output }) {
  expect(terminal.buffer.active.type).toBe('normal');
  expect(terminal.modes).toMatchObject({ wraparoundMode: true, bracketedPasteMode: false });
  expect(output.lastIndexOf('\x1b[?25h')).toBeGreaterThan(output.lastIndexOf('\x1b[?25l'));
}

test('with no terminal, no store or no such path, it says so', async () => {
  const folder = scratch();
  expect(logidx(folder, ['ui'])).toMatchObject({
    status: 2,
    stdout: '',
    stderr: expect.stringContaining('needs a terminal'),
  });
  for (const [args, message] of [
    [[], 'There is no store'],
    [['missing'], 'There is no file or folder at missing'],
  ]) {
    const ui = inUi(folder, args);
    expect(await ui.exit).toBe(2);
    expect(ui.screen()).toContain(message);
  }
});

test.each([
  ['Ctrl-C', 0, (ui) => ui.child.write('\x03')],
  ['SIGTERM', 143, (ui) => ui.child.kill('SIGTERM')],
  ['SIGHUP', 129, (ui) => ui.child.kill('SIGHUP')],
  ['a crash', 2, (ui) => ui.child.kill('SIGUSR2')],
])('the terminal is restored after %s', async (cause, code, end) => {
  const folder = storeOf(logLines('app', 0, 5), {
    'crash.cjs': "process.on('SIGUSR2', () => { throw new Error('planted'); });",
  });
  const ui = inUi(folder, [], { env: { NODE_OPTIONS: `--require ${join(folder, 'crash.cjs')}` } });
  await ui.shows('5 events');
  expect(ui.terminal.buffer.active.type).toBe('alternate');
  end(ui);
  expect(await ui.exit).toBe(code);
  expectRestored(ui);
  expect(ui.screen().includes('internal error: planted')).toBe(cause === 'a crash');
});

test('logs can be piped in, and the terminal is left out of raw mode', async () => {
  const folder = scratch({ 'app.log': asText(logLines('piped', 0, 5)) });
  const ui = inUi(folder, [], { shell: 'cat app.log | "$@"; stty -a' });
  await ui.shows('5 events', /▌.*n=4/);
  await ui.press('k', /▌.*n=3/);
  ui.child.write('q');
  await ui.exit;
  expect(ui.screen()).toMatch(/\sicanon/);
});

test('escape codes in a log are shown and not obeyed, on every screen', async () => {
  const text = 'who="\x1b]0;owned\x07\x1b[2J" \x1b[31mred\x1b[0m \x9b1m \u202eback';
  const ui = inUi(storeOf([`2026-03-14T00:00:00Z ERROR ${text}`]), [], { cols: 160, rows: 50 });
  await ui.shows('\\x1b]0;owned\\x07\\x1b[2J', '\\u202eback');
  await ui.press('\r', /who +\\x1b]0;owned/);
  await ui.press('i', /❯ who=CASE\("\\x1b]0;owned.* 1 event/);
  await ui.press('2', /▌host/);
  await ui.press('G', /▌who/);
  await ui.press('3', 'Example');
  for (const code of ['\x1b]0;', '\x1b[2J', '\x9b', '\u202e']) expect(ui.output).not.toContain(code);
});

test('wide characters wrap whole, at any size', async () => {
  const text = '支払いに失敗しました。'.repeat(9);
  const ui = inUi(storeOf([`2026-03-14T00:00:00Z ${text}`]));
  const shown = () => ui.screen().replace(/[^支払いに失敗しました。]/g, '');
  await expect.poll(shown, PATIENCE).toBe(text);
  for (const [cols, rows, wanted] of [
    [161, 50, '▌2026-03-14 00:00:00.000'],
    [30, 8, 'Make the terminal'],
    [81, 24, '▌03-14 00:00:00'],
  ]) {
    ui.terminal.resize(cols, rows);
    ui.child.resize(cols, rows);
    await ui.shows(wanted);
  }
  await expect.poll(shown, PATIENCE).toBe(text);
  expect(ui.screen().split('\n')[23]).toContain('q quit');
});

test('under NO_COLOR matches are still marked, and under CI it still draws', async () => {
  const ui = inUi(storeOf(logLines('app', 0, 5)), ['-q', 'line'], { env: { NO_COLOR: '1', CI: 'true' } });
  await ui.shows('5 events', 'n=4');
  expect(ui.output).toContain('\x1b[1;4mline');
  expect(ui.output).not.toMatch(/\x1b\[(\d+;)*[349]\d(;\d+)*m/);
});
