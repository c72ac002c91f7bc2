import { spawn } from '@lydell/node-pty';
import xterm from '@xterm/headless';
import { onTestFinished } from 'vitest';
import { BIN, environment } from './cli.js';

/** Runs the real command in a pseudo-terminal, and keeps the screen that a terminal would show. */
export function inTerminal(cwd, args, { cols = 100, rows = 80, env = {} } = {}) {
  const terminal = new xterm.Terminal({ cols, rows, allowProposedApi: true });
  const child = spawn(process.execPath, [BIN, ...args], {
    cwd,
    cols,
    rows,
    name: 'xterm-256color',
    env: environment(env),
  });
  const session = {
    child,
    terminal,
    /** All that was written, with its escape codes. */
    output: '',
    screen() {
      const { active } = terminal.buffer;
      const lines = Array.from({ length: active.length }, (_, y) => active.getLine(y).translateToString(true));
      return lines.join('\n').trimEnd();
    },
    exit: new Promise((resolve) => child.onExit(({ exitCode }) => terminal.write('', () => resolve(exitCode)))),
  };
  child.onData((text) => {
    session.output += text;
    terminal.write(text);
  });
  onTestFinished(() => child.kill('SIGKILL'));
  return session;
}
