/** The entry of everything that needs Ink. It is a bundle of its own, which only a command in a terminal loads. */

import { render, renderToString } from 'ink';
import { createElement, type ReactElement } from 'react';
import { printable } from '../base/text.js';
import type { IngestProgress } from '../ingest/options.js';
import type { FunnelView } from '../render/funnel.js';
import { Funnel } from './components/funnel.js';
import { Progress } from './components/progress.js';

export { runUi } from './run.js';

const MAX_FUNNEL_WIDTH = 100;
const PROGRESS_FRAME_MILLISECONDS = 150;

export function drawFunnel(view: FunnelView, columns: number): string {
  const width = Math.min(columns || 80, MAX_FUNNEL_WIDTH);
  return renderToString(createElement(Funnel, { view, width }), { columns: width });
}

export interface ProgressView {
  update(progress: IngestProgress): void;
  /** Prints a line that the progress does not erase. */
  say(line: string): void;
  close(): void;
}

/** Shows an ingest's progress on stderr. `startedAt` is a value of `performance.now()`. */
export function showProgress(first: IngestProgress, startedAt: number): ProgressView {
  let progress = first;
  let messages: string[] = [];
  let timer: NodeJS.Timeout | undefined;
  const frame = (): ReactElement =>
    createElement(Progress, { progress, messages, milliseconds: performance.now() - startedAt });
  const app = render(frame(), { stdout: process.stderr, patchConsole: false, exitOnCtrlC: false });
  const redraw = (): void => {
    timer = undefined;
    app.rerender(frame());
  };
  return {
    update(next) {
      const isSame = next.isWaiting && progress.isWaiting && next.events === progress.events;
      progress = next;
      if (!isSame) timer ??= setTimeout(redraw, PROGRESS_FRAME_MILLISECONDS);
    },
    say(line) {
      messages = [...messages, printable(line)];
      redraw();
    },
    close() {
      clearTimeout(timer);
      app.rerender(null);
      app.clear();
      app.unmount();
    },
  };
}
