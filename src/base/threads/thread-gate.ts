/**
 * Holds off the end of a thread while it makes a stream of `node:zlib`. Node aborts the whole process if it finds one
 * half made, so code that may run in a worker makes each within `uninterrupted`.
 */

/** Shared by a thread and all those below it, which end with it. */
export type Gate = Int32Array;

const IS_CLOSED = 0;
const THREADS_INSIDE = 1;
/** A thread that ran out of memory inside never leaves. */
const PATIENCE_MILLISECONDS = 1000;

/** From this thread's own to that of the process. The main thread passes none. */
let ownGates: readonly Gate[] = [];
let processGate: Gate | undefined;

export function adoptGates(gates: readonly Gate[]): void {
  ownGates = gates;
}

/** For a thread that this one starts. The first is its own. */
export function gatesForNewThread(): Gate[] {
  if (ownGates.length > 0) return [newGate(), ...ownGates];
  if (!processGate) {
    const gate = newGate();
    process.once('exit', () => closeGate(gate));
    processGate = gate;
  }
  return [newGate(), processGate];
}

/** Call before ending its thread. It waits for those inside, which takes as long as inflating one slice. */
export function closeGate(gate: Gate): void {
  Atomics.store(gate, IS_CLOSED, 1);
  const deadline = performance.now() + PATIENCE_MILLISECONDS;
  for (;;) {
    const inside = Atomics.load(gate, THREADS_INSIDE);
    if (inside === 0 || Atomics.wait(gate, THREADS_INSIDE, inside, deadline - performance.now()) === 'timed-out')
      return;
  }
}

/** Only the synchronous part of `work` is covered. A thread that is about to be ended waits for that instead. */
export function uninterrupted<T>(work: () => T): T {
  return passFrom(0, work);
}

/** A thread's own gate comes first, so that it is never ended while it counts as inside an outer one. */
function passFrom<T>(depth: number, work: () => T): T {
  if (depth === ownGates.length) return work();
  const gate = ownGates[depth];
  Atomics.add(gate, THREADS_INSIDE, 1);
  try {
    if (!Atomics.load(gate, IS_CLOSED)) return passFrom(depth + 1, work);
  } finally {
    Atomics.sub(gate, THREADS_INSIDE, 1);
    Atomics.notify(gate, THREADS_INSIDE);
  }
  for (;;) Atomics.wait(gate, IS_CLOSED, 1);
}

function newGate(): Gate {
  return new Int32Array(new SharedArrayBuffer(2 * Int32Array.BYTES_PER_ELEMENT));
}
