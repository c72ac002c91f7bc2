/**
 * Calls the methods of an object that lives in a worker thread.
 *
 * Each thread keeps its object between calls, which is what lets a search add up an aggregate across many tasks and
 * send it back once. General pools hide which thread takes a task, so they cannot do that.
 */

import type { TransferListItem, Worker } from 'node:worker_threads';
import { type ErrorCode, type ErrorDetails, LogidxError } from './errors.js';
import { builtFile, requirePackage } from './package.js';
import { adoptGates, closeGate, gatesForNewThread } from './thread-gate.js';

// biome-ignore lint/suspicious/noExplicitAny: the only bound that every method satisfies
type Method = (argument: any, tell?: Tell) => unknown;
/** Passes on a part of the result while the call is still running. */
type Tell = (part: unknown) => void;
type Methods<Service> = { [Name in keyof Service]: Service[Name] extends Method ? Name : never }[keyof Service];
type ArgumentOf<M> = M extends (argument: infer Argument) => unknown ? Argument : never;
type ResultOf<M> = M extends Method ? Awaited<ReturnType<M>> : never;

/** A service in another thread or, for work too small to repay a thread's start, in this one. */
export interface Executor<Service> {
  call<Name extends Methods<Service>>(
    name: Name,
    argument: ArgumentOf<Service[Name]>,
    transfer?: TransferListItem[],
    onPart?: Tell,
  ): Promise<ResultOf<Service[Name]>>;
  stop(): Promise<void>;
}

interface Request {
  readonly id: number;
  readonly name: string;
  readonly argument: unknown;
}

interface Reply {
  readonly id: number;
  readonly result?: unknown;
  readonly part?: unknown;
  readonly failure?: Failure;
}

/** Structured cloning keeps only the message and stack of an error. */
interface Failure {
  readonly error: unknown;
  readonly known?: ErrorDetails & { readonly code: ErrorCode };
  readonly system?: { readonly code?: string; readonly syscall?: string };
}

/** The young generation is where a worker's short-lived strings die; the default lets it grow to 48 MB a thread. */
const YOUNG_MEGABYTES = 24;

// Loaded on first use, because most searches start no thread.
const threads = (): typeof import('node:worker_threads') => requirePackage('node:worker_threads');

export function inThisThread<Service>(service: Service): Executor<Service> {
  return {
    call: async (name, argument, _transfer, onPart) => (await (service[name] as Method)(argument, onPart)) as never,
    stop: async () => {},
  };
}

export interface ThreadOptions {
  /** A thread whose objects pass this ends with `ERR_WORKER_OUT_OF_MEMORY`. Those that it starts inherit it. */
  readonly heapMegabytes?: number;
  /** Less suits a thread that makes few objects. */
  readonly youngMegabytes?: number;
  /** As for `nice`: the higher, the sooner it gives way to other threads. It has an effect only on Linux. */
  readonly niceness?: number;
}

/** The limit that this thread was started with, if any. */
export function ownHeapMegabytes(): number | undefined {
  return (threads().workerData as ThreadOptions | null)?.heapMegabytes;
}

/** Starts `dist/<script>`, which must call `serve`. */
export function inWorkerThread<Service>(script: string, options: ThreadOptions = {}): Executor<Service> {
  const { heapMegabytes = ownHeapMegabytes() } = options;
  const gates = gatesForNewThread();
  const worker: Worker = new (threads().Worker)(builtFile(script), {
    resourceLimits: {
      maxYoungGenerationSizeMb: options.youngMegabytes ?? YOUNG_MEGABYTES,
      maxOldGenerationSizeMb: heapMegabytes,
    },
    workerData: { ...options, heapMegabytes, gates },
    execArgv: [],
    // Otherwise Node sets up this thread's own streams for them, which makes its pipes stop waiting.
    stdout: true,
    stderr: true,
  });
  const waiting = new Map<number, { resolve(result: never): void; reject(error: unknown): void; onPart?: Tell }>();
  let nextId = 0;
  let death: unknown;

  const die = (error: unknown): void => {
    death ??= error;
    for (const { reject } of waiting.values()) reject(death);
    waiting.clear();
  };
  worker.on('error', die);
  worker.on('exit', () => die(new Error('A worker thread stopped before it had answered.')));
  worker.on('message', ({ id, result, part, failure }: Reply) => {
    const caller = waiting.get(id);
    if (part !== undefined) return caller?.onPart?.(part);
    waiting.delete(id);
    if (waiting.size === 0) worker.unref();
    if (failure) caller?.reject(revive(failure));
    else caller?.resolve(result as never);
  });
  // An idle thread must not keep the process alive if its owner is dropped without `stop`.
  worker.unref();

  return {
    call: (name, argument, transfer, onPart) =>
      new Promise((resolve, reject) => {
        if (death) return reject(death);
        worker.postMessage({ id: nextId, name: name as string, argument } satisfies Request, transfer);
        waiting.set(nextId++, { resolve, reject, onPart });
        worker.ref();
      }),
    async stop() {
      closeGate(gates[0]);
      await worker.terminate();
    },
  };
}

/** Answers calls from the parent thread. `movable` lists the buffers of a result to hand over instead of copying. */
export function serve(service: object, movable: (result: never) => TransferListItem[]): void {
  const { parentPort: port, workerData } = threads();
  adoptGates(workerData.gates);
  giveWay(workerData);
  port?.on('message', async ({ id, name, argument }: Request) => {
    try {
      const tell: Tell = (part) => port.postMessage({ id, part } satisfies Reply);
      const result = await (service as Record<string, Method>)[name](argument, tell);
      port.postMessage({ id, result } satisfies Reply, result ? movable(result as never) : []);
    } catch (error) {
      port.postMessage({ id, failure: describe(error) } satisfies Reply);
    }
  });
}

function giveWay({ niceness }: ThreadOptions): void {
  // On Linux a priority is a thread's own, and those that it starts inherit it.
  if (!niceness || process.platform !== 'linux') return;
  const { constants, getPriority, setPriority } = requirePackage<typeof import('node:os')>('node:os');
  try {
    setPriority(Math.min(getPriority() + niceness, constants.priority.PRIORITY_LOW));
  } catch {
    // A sandbox may forbid it.
  }
}

function describe(error: unknown): Failure {
  if (error instanceof LogidxError) {
    const { code, message, remedy, location } = error;
    return { error: undefined, known: { code, message, remedy, location } };
  }
  const { code, syscall } = error as NodeJS.ErrnoException;
  return { error, system: { code, syscall } };
}

function revive({ error, known, system }: Failure): unknown {
  return known ? new LogidxError(known.code, known) : Object.assign(error as Error, system);
}
