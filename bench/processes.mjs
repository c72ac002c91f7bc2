// Runs and times whole processes, with their output going to a pipe.

import { spawn } from 'node:child_process';
import { accessSync, constants } from 'node:fs';
import { delimiter, join, resolve } from 'node:path';

/** Extra certificates would add some 70 ms to every start of Node. */
export const ENVIRONMENT = { ...process.env, TZ: 'UTC', NODE_EXTRA_CA_CERTS: undefined, NODE_OPTIONS: undefined };
const MEMORY_DESCRIPTOR = 3;

export const inBench = (name) => join(import.meta.dirname, name);

export function logidx(store, ...args) {
  return [process.execPath, inBench('../bin/logidx.cjs'), '--data', store, ...args];
}

/** Wraps a Node command so that it reports its peak memory. */
export function watched([node, ...args]) {
  return [node, '--require', inBench('peak-memory.cjs'), ...args];
}

/** Throws unless the exit code is one of `codes`. `output` is a descriptor to write to instead of the pipe. */
export function run([program, ...args], { cwd, codes = [0], output = 'pipe' } = {}) {
  return new Promise((succeed, reject) => {
    const start = performance.now();
    const child = spawn(program, args, { cwd, env: ENVIRONMENT, stdio: ['ignore', output, 'pipe', 'pipe'] });
    const chunks = child.stdio.map(() => []);
    for (const [i, stream] of child.stdio.entries()) stream?.on('data', (chunk) => chunks[i].push(chunk));
    child.on('error', reject);
    child.on('close', (code, signal) => {
      const milliseconds = performance.now() - start;
      const texts = chunks.map((parts) => Buffer.concat(parts).toString());
      const [, stdout, stderr] = texts;
      if (codes.includes(code)) succeed({ milliseconds, stdout, stderr, peakBytes: Number(texts[MEMORY_DESCRIPTOR]) });
      else reject(new Error(`${program} ended with ${code ?? signal}: ${stderr.trim().slice(0, 500)}`));
    });
  });
}

/** Interleaves the runs of the actions, so that a busy period slows them all alike. Returns the median of each. */
export async function interleaved(runs, actions) {
  const results = actions.map(() => []);
  for (let round = 0; round < runs; round++) {
    for (const [i, action] of actions.entries()) results[i].push(await action());
  }
  return results.map((all) => ({
    milliseconds: median(all.map((result) => result.milliseconds)),
    peakBytes: Math.max(...all.map((result) => result.peakBytes)),
  }));
}

export function median(values) {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

export function isOnPath(program) {
  return (process.env.PATH ?? '').split(delimiter).some((folder) => {
    try {
      accessSync(resolve(folder, program), constants.X_OK);
      return true;
    } catch {
      return false;
    }
  });
}
