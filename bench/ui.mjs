// Measures `logidx ui` in a pseudo-terminal: how soon it shows, and how soon it answers a key while it scans.

import { setTimeout as sleep } from 'node:timers/promises';
import { interleaved, logidx } from './processes.mjs';
import { table, time } from './report.mjs';
import { onScreen } from './terminal.mjs';

const SIZE = { cols: 160, rows: 50 };
const FIRST_SCREEN_TARGET = 500;
const KEY_TARGET = 50;
const KEYS = 100;
/** About the rate of a key that is held down. */
const KEY_GAP_MILLISECONDS = 30;
/** A slow search that nearly every event matches, so that there are rows to move through while it runs. */
const SCAN = '* | where len(_raw) > 20';
const SCANNING = /[\d,]+ to go/;
const EVENT = /^▌\d{4}-/m;
/** The rows between the tabs and the hints. */
const listOf = (lines) => lines.slice(11, -1).join('\n');

export async function measureUi({ store, scratch, runs }) {
  const row = table(`The UI, at ${SIZE.cols}x${SIZE.rows}`, ['What', 'Time', 'Target', 'Met']);
  const report = (what, milliseconds, target) =>
    row(what, time({ milliseconds }), target && `${target} ms`, target && (milliseconds <= target ? 'yes' : '**no**'));
  const open = () => onScreen(logidx(store, 'ui'), { ...SIZE, stateFolder: scratch });
  const timeUntil = (shown) => async () => {
    const start = performance.now();
    const ui = open();
    try {
      await ui.until(shown);
      return { milliseconds: performance.now() - start };
    } finally {
      await ui.close();
    }
  };
  const [screen, events, counted] = await interleaved(runs, [/q quit/, EVENT, /events in/].map(timeUntil));
  report('First screen', screen.milliseconds, FIRST_SCREEN_TARGET);
  report('First screen with the newest events', events.milliseconds, FIRST_SCREEN_TARGET);
  report('Histogram of every event', counted.milliseconds);

  const ui = open();
  try {
    await ui.until(EVENT);
    ui.press(`/${SCAN}\r`);
    await ui.until((lines) => lines[0].includes('so far') && EVENT.test(listOf(lines)));
    for (const [what, key] of [
      ['A row up', 'k'],
      ['A page up', 'b'],
    ]) {
      const times = await keyTimes(ui, key);
      report(`${what} during a scan, median of ${times.length}`, times[times.length >> 1], KEY_TARGET);
      report(`${what} during a scan, slowest`, times.at(-1), KEY_TARGET);
    }
  } finally {
    await ui.close();
  }
}

/** The times from each key press to the changed screen, quickest first. A scan that has ended is restarted. */
async function keyTimes(ui, key) {
  const times = [];
  while (times.length < KEYS) {
    if (!SCANNING.test(ui.lines().join('\n'))) {
      ui.press('r');
      // The scan of a small store ends before the screen can show it.
      await Promise.race([ui.until(SCANNING), sleep(1000)]);
    }
    const before = listOf(ui.lines());
    const start = performance.now();
    ui.press(key);
    await ui.until((lines) => listOf(lines) !== before);
    times.push(performance.now() - start);
    await sleep(KEY_GAP_MILLISECONDS);
  }
  return times.sort((a, b) => a - b);
}
