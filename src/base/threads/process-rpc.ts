/**
 * Calls the methods of an object that lives in a child process. When a thread's heap is full V8 may abort every thread
 * of the process, so work that can run out of memory needs a process of its own.
 *
 * Invariant: the child ends when its parent does, even by `kill -9`, and no signal meant for the parent ends it sooner.
 */

import { spawn } from 'node:child_process';
import { existsSync, writeFileSync } from 'node:fs';
import type { Socket } from 'node:net';
import { Worker } from 'node:worker_threads';
import { LogidxError, reasonOf } from '../errors.js';
import { builtFile } from '../package.js';
import { answer, type Executor, type Reply, type Request, WorkerClient, YOUNG_MEGABYTES } from './rpc.js';

const SHELL = '/bin/sh';
const MAX_STDERR_CHARACTERS = 16_000;
/** Matches V8's messages for a full heap, and for an array or table that is too large. */
const V8_OUT_OF_MEMORY = /out of memory|\bOOM\b|invalid (?:size|array length|table size)|bad_alloc/i;

/** Kills the child when its parent dies. It is a thread, since the main one may be stuck. Windows does this itself. */
const WATCHDOG = `
  const parent = require('node:worker_threads').workerData;
  setInterval(() => process.ppid === parent || process.kill(process.pid, 'SIGKILL'), 100);`;

export interface ProcessOptions {
  /** The heap limit of each of the process's threads. */
  readonly heapMegabytes: number;
  /** Makes the error that calls fail with if the process dies of a full heap. */
  outOfMemory(): Error;
}

/** Starts `dist/<script>`, which must call `serveParent`. Arguments and results are copied, never transferred. */
export function inChildProcess<Service>(script: string, options: ProcessOptions): Executor<Service> {
  const [program, ...args] = withoutCoreDump([
    process.execPath,
    `--max-old-space-size=${options.heapMegabytes}`,
    // The young generation is three times this.
    `--max-semi-space-size=${YOUNG_MEGABYTES / 3}`,
    builtFile(script),
    String(process.pid),
  ]);
  const child = spawn(program, args, {
    stdio: ['ignore', 'ignore', 'pipe', 'ipc'],
    serialization: 'advanced',
    // In its own process group, the child does not get Ctrl-C, even before it has set up its handlers.
    detached: process.platform !== 'win32',
  });
  const stderr = child.stderr as Socket | undefined;
  const keepAlive = (isWanted: boolean): void => {
    for (const handle of [child, child.channel, stderr]) handle?.[isWanted ? 'ref' : 'unref']();
  };
  const closed = new Promise((resolve) => child.once('close', resolve));
  const client = new WorkerClient<Service>({
    // A send fails only if the child has died or never started, and the events below say why.
    send: (request) => void (child.connected && child.send(request, () => {})),
    keepAlive,
    async end() {
      child.kill('SIGKILL');
      await closed;
    },
  });
  let errorOutput = '';
  stderr?.setEncoding('utf8').on('data', (text: string) => {
    errorOutput = (errorOutput + text).slice(-MAX_STDERR_CHARACTERS);
  });
  child.on('error', (error) => client.die(cannotStart(error)));
  child.on('close', (code, signal) =>
    client.die(V8_OUT_OF_MEMORY.test(errorOutput) ? options.outOfMemory() : causeOfDeath(code, signal, errorOutput)),
  );
  child.on('message', (reply: Reply) => client.receive(reply));
  keepAlive(false);
  return client;
}

/** Answers calls from the parent process. */
export function serveParent(service: object): void {
  // A service manager signals every process of a unit, but the parent may want running work to finish.
  for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(name, () => {});
  process.on('disconnect', () => process.kill(process.pid, 'SIGKILL'));
  process.on('message', (request: Request) => answer(service, request, (reply) => process.send?.(reply, () => {})));
  new Worker(WATCHDOG, { eval: true, workerData: Number(process.argv[2]), execArgv: [] }).unref();
  try {
    // When the whole machine is out of memory, Linux then kills this process before its parent.
    writeFileSync('/proc/self/oom_score_adj', '1000', { flag: 'r+' });
  } catch {
    // Other systems have no such file.
  }
}

/** V8's abort on a full heap would dump the whole heap to disk. Node cannot turn that off, so a shell does. */
function withoutCoreDump(command: readonly string[]): readonly string[] {
  return existsSync(SHELL) ? [SHELL, '-c', 'ulimit -c 0; exec "$@"', 'sh', ...command] : command;
}

function cannotStart(error: Error): LogidxError {
  return new LogidxError('STORE_BUSY', {
    message: `A worker process cannot be started: ${reasonOf(error)}.`,
    remedy: "Try again. If it lasts, raise the server's limits on processes, open files and memory.",
  });
}

function causeOfDeath(code: number | null, signal: NodeJS.Signals | null, errorOutput: string): Error {
  if (signal === 'SIGKILL') {
    return new LogidxError('LIMIT_EXCEEDED', {
      message: 'The worker process was killed, as happens when the machine runs out of memory.',
      remedy: 'Narrow the search, run fewer at once, or give the server more memory.',
    });
  }
  const [line = ''] = /^\w*Error\b.*|^sh: .*/m.exec(errorOutput) ?? [];
  return new Error(`A worker process ended with ${signal ?? `status ${code}`}. ${line}`.trim());
}
