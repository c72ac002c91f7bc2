/** Runs the full-screen UI: connects its state (`state/`), its drawing (`draw/`) and the terminal. */

import { constants } from 'node:os';
import type { ReadStream } from 'node:tty';
import { render } from 'ink';
import { createElement } from 'react';
import { Screen } from './components/screen.js';
import { drawFrame } from './draw/frame.js';
import { Pen } from './draw/pen.js';
import { SPIN_MILLISECONDS } from './draw/search-bar.js';
import { FRAME_MILLISECONDS, FramePacer } from './frame-pacer.js';
import { App } from './state/app.js';
import type { Host } from './state/host.js';
import { Keyboard } from './state/keyboard.js';
import { Terminal } from './terminal.js';

const ENDING_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGQUIT'] as const;

export interface UiResult {
  readonly query: string | undefined;
  readonly exitCode: number;
}

/** Resolves when the user quits, and rejects on a crash. Either way the terminal has been restored by then. */
export function runUi(host: Host, input: ReadStream): Promise<UiResult> {
  const { stdout } = process;
  const terminal = new Terminal(input, stdout);
  // In debug mode Ink writes only its components' output, which is empty here, and it behaves the same under CI.
  const ink = render(null, { stdout, stdin: input, debug: true, patchConsole: false, exitOnCtrlC: false });
  /** The React key of the screen. Incrementing it redraws every row. */
  let generation = 0;

  return new Promise((resolve, reject) => {
    const frames = new FramePacer(() => {
      const pen = new Pen(stdout.columns || 80, app.zone, stdout.hasColors());
      const frame = drawFrame(app, pen, stdout.rows || 24);
      terminal.show(() => ink.rerender(createElement(Screen, { ...frame, key: generation })));
    });
    const changed = (): void => frames.atNextFrame();
    const redraw = (): void => {
      generation++;
      frames.soon();
    };
    const spinner = setInterval(() => app.isBusy && changed(), SPIN_MILLISECONDS);
    const close = (): void => {
      terminal.release();
      clearInterval(spinner);
      app.stop();
    };
    const end = (exitCode: number): void => {
      close();
      resolve({ query: app.results?.query, exitCode });
    };
    const suspend = (): void => {
      if (process.platform === 'win32') return;
      terminal.release();
      // Signals the whole process group, as the terminal would, so that a parent such as npx stops too.
      process.kill(0, 'SIGTSTP');
      setTimeout(() => {
        terminal.take();
        redraw();
      }, FRAME_MILLISECONDS);
    };
    const app = new App(host, { changed, redraw, suspend, copy: (text) => terminal.copy(text), quit: () => end(0) });
    const keyboard = new Keyboard(app);

    process.on('exit', () => terminal.release());
    for (const name of ENDING_SIGNALS) process.on(name, () => end(128 + constants.signals[name]));
    process.on('uncaughtException', (error) => {
      close();
      reject(error);
    });
    for (const stream of [input, stdout]) stream.on('error', () => end(128 + constants.signals.SIGHUP));
    input.on('end', () => end(128 + constants.signals.SIGHUP));
    stdout.on('resize', redraw);
    terminal.take();
    terminal.onKey((key) => {
      keyboard.press(key);
      frames.soon();
    });
    app.start();
    frames.now();
  });
}
