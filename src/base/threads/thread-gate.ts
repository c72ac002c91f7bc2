/**
 * Keeps a thread from being terminated while it creates a `node:zlib` stream. Node aborts the whole process if it finds
 * a half-made stream, so code that may run in a worker creates each one inside `uninterrupted`.
 */

/** A flag and a counter in shared memory. A thread's gate also covers the threads that it starts, which end with it. */
export type Gate = Int32Array;

const IS_CLOSED = 0;
const THREADS_INSIDE = 1;
/** The wait is limited, because a thread that ran out of memory inside the gate never leaves it. */
const PATIENCE_MILLISECONDS = 1000;

/** This thread's gate, then its ancestors', up to the process's. The main thread has none. */
let ownGates: readonly Gate[] = [];
let processGate: Gate | undefined;

export function adoptGates(gates: readonly Gate[]): void {
  ownGates = gates;
}

/** Makes the gates for a child thread. The first is the child's own. */
export function gatesForNewThread(): Gate[] {
  if (ownGates.length > 0) return [newGate(), ...ownGates];
  if (!processGate) {
    const gate = newGate();
    process.once('exit', () => closeGate(gate));
    processGate = gate;
  }
  return [newGate(), processGate];
}

/** Call this before terminating the gate's thread. It waits for the threads inside to finish one slice. */
export function closeGate(gate: Gate): void {
  Atomics.store(gate, IS_CLOSED, 1);
  const deadline = performance.now() + PATIENCE_MILLISECONDS;
  for (;;) {
    const inside = Atomics.load(gate, THREADS_INSIDE);
    if (inside === 0 || Atomics.wait(gate, THREADS_INSIDE, inside, deadline - performance.now()) === 'timed-out')
      return;
  }
}

/** Covers only the synchronous part of `work`. A thread that is being terminated blocks, and never starts `work`. */
export function uninterrupted<T>(work: () => T): T {
  return passFrom(0, work);
}

/** The thread's own gate is entered first, so that it is never terminated while an outer gate counts it as inside. */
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
