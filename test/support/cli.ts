import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';

export const ROOT = join(import.meta.dirname, '../..');
export const BIN = join(ROOT, 'bin/logidx.cjs');

export function environment(more = {}) {
  const { LOGIDX_DATA, NO_COLOR, FORCE_COLOR, CI, ...inherited } = process.env;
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

/** Starts the real command, and does not wait for it. */
export function start(cwd, args) {
  return watched(spawn(process.execPath, [BIN, ...args], { cwd, env: environment() }));
}

/** Collects a process's output, and kills it when the test ends. */
export function watched(child, stdoutEncoding = 'utf8') {
  const running = {
    child,
    stdout: '',
    stderr: '',
    exit: once(child, 'close').then(([code, signal]) => code ?? signal),
    end(signal) {
      child.kill(signal);
      return running.exit;
    },
  };
  child.stdout.setEncoding(stdoutEncoding).on('data', (text) => (running.stdout += text));
  child.stderr.setEncoding('utf8').on('data', (text) => (running.stderr += text));
  onTestFinished(() => running.end('SIGKILL'));
  return running;
}

/** For `expect.poll`. Long enough for a loaded machine: it bounds a hang, and measures nothing. */
export const PATIENCE = { timeout: 30_000, interval: 50 };
