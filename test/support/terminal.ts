import { join } from 'node:path';
import { spawn } from '@lydell/node-pty';
import xterm from '@xterm/headless';
import { expect, onTestFinished } from 'vitest';
import { BIN, environment, PATIENCE } from './cli.js';
import { needsPosix } from './posix.js';

/** The UI's ingest is a process of its own, which would go on writing while its folder is removed. */
function killGroup(leader) {
  try {
    process.kill(-leader, 'SIGKILL');
  } catch (error) {
    if (error.code !== 'ESRCH') throw error;
  }
}

/** Runs the real command in a pseudo-terminal, and keeps the screen that a terminal would show. In `shell`, it is "$@". */
export function inTerminal(cwd, args, { cols = 100, rows = 80, env = {}, shell } = {}) {
  // Windows has no process groups, and its pseudo-terminal rewrites the escape codes that tests look for.
  needsPosix();
  const terminal = new xterm.Terminal({ cols, rows, allowProposedApi: true });
  const command = [process.execPath, BIN, ...args];
  const [program, ...words] = shell ? ['sh', '-c', shell, 'sh', ...command] : command;
  const child = spawn(program, words, {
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
  onTestFinished(() => killGroup(child.pid));
  return session;
}

/** The status beside the query, while the screen may still change by itself. */
const BUSY = /^(.*\n)?.*([⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏]|ingesting \d)/;

/** `logidx ui`, with its history kept in the folder. */
export function inUi(cwd, args = [], { env, ...options } = {}) {
  const settings = { cols: 80, rows: 24, ...options, env: { XDG_STATE_HOME: join(cwd, '.state'), ...env } };
  const session = inTerminal(cwd, ['ui', ...args], settings);
  const shows = async (...wanted) => {
    for (const each of wanted) await expect.poll(session.screen, PATIENCE).toMatch(each);
  };
  /** Types the keys at once, and waits until the screen has shown each of the texts. */
  const interrupt = (keys, ...wanted) => {
    session.child.write(keys);
    return shows(...wanted);
  };
  /** First lets the UI finish, since a count can show before the rows that the keys are meant for. */
  const press = async (keys, ...wanted) => {
    await expect.poll(session.screen, PATIENCE).not.toMatch(BUSY);
    await interrupt(keys, ...wanted);
  };
  return Object.assign(session, { shows, press, interrupt });
}
