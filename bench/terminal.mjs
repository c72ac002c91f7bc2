// Runs a command in a pseudo-terminal, and keeps the screen that a terminal would show.

import { spawn } from '@lydell/node-pty';
import xterm from '@xterm/headless';

const PATIENCE_MILLISECONDS = 60_000;

export function onScreen([program, ...args], { cols, rows, cwd, stateFolder }) {
  const { NO_COLOR, CI, NODE_EXTRA_CA_CERTS, NODE_OPTIONS, LOGIDX_DATA, ...inherited } = process.env;
  const env = { ...inherited, TZ: 'UTC', XDG_STATE_HOME: stateFolder };
  const terminal = new xterm.Terminal({ cols, rows, allowProposedApi: true });
  const child = spawn(program, args, { cols, rows, cwd, env, name: 'xterm-256color' });
  const exit = new Promise((resolve) => child.onExit(resolve));
  const lines = () => Array.from({ length: rows }, (_, y) => terminal.buffer.active.getLine(y).translateToString(true));
  let check = () => {};
  child.onData((text) => terminal.write(text, () => check()));
  return {
    terminal,
    pid: child.pid,
    lines,
    press: (keys) => child.write(keys),
    /** Resolves once the screen fits a pattern, or passes a test of its lines. */
    until: (wanted) =>
      new Promise((resolve, reject) => {
        const fail = () => reject(new Error(`The screen never showed ${wanted}:\n${lines().join('\n')}`));
        const timer = setTimeout(fail, PATIENCE_MILLISECONDS).unref();
        void exit.then(fail);
        check = () => {
          if (!(wanted instanceof RegExp ? wanted.test(lines().join('\n')) : wanted(lines()))) return;
          clearTimeout(timer);
          resolve();
        };
        check();
      }),
    async close() {
      child.kill('SIGTERM');
      await exit;
    },
  };
}
