import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';

export const ROOT = join(import.meta.dirname, '../..');
export const BIN = join(ROOT, 'bin/logidx.cjs');

export function environment(more = {}) {
  const { LOGIDX_DATA, NODE_EXTRA_CA_CERTS, NO_COLOR, FORCE_COLOR, CI, ...inherited } = process.env;
  return { ...inherited, TZ: 'UTC', ...more };
}

/** Runs the real command to its end. */
export function logidx(cwd, args, { env, ...options } = {}) {
  const settings = { cwd, env: environment(env), encoding: 'utf8', maxBuffer: 2 ** 30, ...options };
  return spawnSync(process.execPath, [BIN, ...args], settings);
}

export const jsonLines = (text) =>
  text
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line));

/** Starts the real command, and kills it when the test ends. */
export function start(cwd, args) {
  const child = spawn(process.execPath, [BIN, ...args], { cwd, env: environment() });
  const running = {
    child,
    stdout: '',
    stderr: '',
    exit: once(child, 'close').then(([code, signal]) => code ?? signal),
  };
  for (const name of ['stdout', 'stderr']) {
    child[name].setEncoding('utf8').on('data', (text) => {
      running[name] += text;
    });
  }
  onTestFinished(() => {
    child.kill('SIGKILL');
    return running.exit;
  });
  return running;
}

/** For `expect.poll`. Long enough for a loaded machine: it bounds a hang, and measures nothing. */
export const PATIENCE = { timeout: 30_000, interval: 50 };
