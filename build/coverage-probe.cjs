// Preloaded by coverage.mjs into every process and thread of a test run, to record which of logidx's code it runs.
//
// NODE_V8_COVERAGE would not do: it writes only on a clean exit, and servers, search processes and Vitest's own workers
// are killed. So each thread writes its counts at intervals, and whoever ends it first waits for one more write.

const { ChildProcess } = require('node:child_process');
const { randomUUID } = require('node:crypto');
const { appendFileSync } = require('node:fs');
const { Session } = require('node:inspector');
const { join } = require('node:path');
const { pathToFileURL } = require('node:url');
const { Worker } = require('node:worker_threads');

const INTERVAL_MS = 100;
const OWN_CODE = ['dist', '.modules'].map((folder) => `${pathToFileURL(join(__dirname, '..', folder))}/`);
const output = join(process.env.LOGIDX_COVERAGE, `${randomUUID()}.jsonl`);

// This makes run-bundle.cjs bypass the code cache, whose code has no counters.
process.setSourceMapsEnabled(true);
const session = new Session();
session.connect();
session.post('Profiler.enable');
session.post('Profiler.startPreciseCoverage', { callCount: true, detailed: true });

/** Appends the counts since the last call, as one line. */
function writeCounts() {
  session.post('Profiler.takePreciseCoverage', (_error, taken) => {
    const result = taken?.result.filter(({ url }) => OWN_CODE.some((folder) => url.startsWith(folder)));
    try {
      if (result?.length) appendFileSync(output, `${JSON.stringify({ result })}\n`);
    } catch {
      // Some tests limit a process's open files, or the size of its files.
    }
  });
}

const awaitWrite = () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 2.5 * INTERVAL_MS);

setInterval(writeCounts, INTERVAL_MS).unref();
const threads = new Set();
process.on('exit', () => {
  writeCounts();
  if (threads.size > 0) awaitWrite();
});
process.on('worker', (worker) => {
  threads.add(worker);
  worker.once('exit', () => threads.delete(worker));
});

const { terminate } = Worker.prototype;
Worker.prototype.terminate = function () {
  if (threads.delete(this)) awaitWrite();
  return terminate.call(this);
};
const { kill } = ChildProcess.prototype;
ChildProcess.prototype.kill = function (signal) {
  // Vitest gives no signal. A test that names another signal than SIGKILL expects a clean exit, and its timing matters.
  if ((signal === undefined || signal === 'SIGKILL') && this.exitCode === null && !this.killed) awaitWrite();
  return kill.call(this, signal);
};
