/**
 * Calls the methods of an object that lives in a worker thread.
 *
 * Each thread keeps its object between calls, so a search can build an aggregate over many tasks and send it back once.
 * A library such as tinypool hides which thread takes a task, so it cannot do that.
 */

import type { TransferListItem, Worker } from 'node:worker_threads';
import { type ErrorCode, type ErrorDetails, LogidxError } from '../errors.js';
import { builtFile, requirePackage } from '../package.js';
import { adoptGates, closeGate, gatesForNewThread } from './thread-gate.js';

// biome-ignore lint/suspicious/noExplicitAny: the only bound that every method satisfies
type Method = (argument: any, emit?: EmitPart) => unknown;
/** Sends part of the result to the caller while the call is still running. */
type EmitPart = (part: unknown) => void;
type Methods<Service> = { [Name in keyof Service]: Service[Name] extends Method ? Name : never }[keyof Service];
type ArgumentOf<M> = M extends (argument: infer Argument) => unknown ? Argument : never;
type ResultOf<M> = M extends Method ? Awaited<ReturnType<M>> : never;

/** Calls a service in another thread or process, or in this thread if the work is too small to repay starting one. */
export interface Executor<Service> {
  /** True once its worker has ended, however that came about. */
  readonly isDead?: boolean;
  call<Name extends Methods<Service>>(
    name: Name,
    argument: ArgumentOf<Service[Name]>,
    transfer?: TransferListItem[],
    onPart?: EmitPart,
  ): Promise<ResultOf<Service[Name]>>;
  stop(): Promise<void>;
}

export interface Request {
  readonly id: number;
  readonly name: string;
  readonly argument: unknown;
}

export interface Reply {
  readonly id: number;
  readonly result?: unknown;
  readonly part?: unknown;
  readonly failure?: Failure;
}

/** An error in transit. Structured cloning alone would keep only its message and stack. */
interface Failure {
  readonly error: unknown;
  readonly known?: ErrorDetails & { readonly code: ErrorCode };
  readonly system?: { readonly code?: string; readonly syscall?: string };
}

/** A worker's short-lived strings die in the young generation. By default it would grow to 48 MB in each thread. */
export const YOUNG_MEGABYTES = 24;

// Loaded on first use, because most searches start no thread.
const threads = (): typeof import('node:worker_threads') => requirePackage('node:worker_threads');

export function inThisThread<Service>(service: Service): Executor<Service> {
  return {
    call: async (name, argument, _transfer, onPart) => (await (service[name] as Method)(argument, onPart)) as never,
    stop: async () => {},
  };
}

export interface ThreadOptions {
  /** The size of the young generation. A thread that makes few objects needs less. */
  readonly youngMegabytes?: number;
  /** As for `nice`: a higher number is a lower priority. It has an effect only on Linux. */
  readonly niceness?: number;
  /** Whether the thread reads this process's standard input. */
  readonly takesInput?: boolean;
}

/** Starts `dist/<script>`, which must call `serve`. */
export function inWorkerThread<Service>(script: string, options: ThreadOptions = {}): Executor<Service> {
  const gates = gatesForNewThread();
  const worker: Worker = new (threads().Worker)(builtFile(script), {
    resourceLimits: { maxYoungGenerationSizeMb: options.youngMegabytes ?? YOUNG_MEGABYTES },
    workerData: { ...options, gates },
    execArgv: [],
    // Otherwise Node pipes them into this thread's streams, and creating those makes its pipes non-blocking.
    stdout: true,
    stderr: true,
    stdin: options.takesInput,
  });
  if (worker.stdin) {
    process.stdin.pipe(worker.stdin);
    worker.on('exit', () => process.stdin.destroy());
  }
  const client = new WorkerClient<Service>({
    send: (request, transfer) => worker.postMessage(request, transfer),
    keepAlive: (isWanted) => (isWanted ? worker.ref() : worker.unref()),
    async end() {
      closeGate(gates[0]);
      await worker.terminate();
    },
  });
  worker.on('error', (error) => client.die(error));
  worker.on('exit', () => client.die(new Error('A worker thread stopped before it had answered.')));
  worker.on('message', (reply: Reply) => client.receive(reply));
  worker.unref();
  return client;
}

/** Answers calls from the parent thread. `movable` lists a result's buffers to transfer instead of copying. */
export function serve(service: object, movable: (result: never) => TransferListItem[] = () => []): void {
  const { parentPort: port, workerData } = threads();
  adoptGates(workerData.gates);
  renice(workerData);
  port?.on('message', (request: Request) =>
    answer(service, request, (reply) => port.postMessage(reply, reply.result ? movable(reply.result as never) : [])),
  );
}

/** The connection to a worker thread or process. */
interface Channel {
  send(request: Request, transfer?: TransferListItem[]): void;
  /** An idle worker must not keep this process alive if its owner is dropped without `stop`. */
  keepAlive(isWanted: boolean): void;
  end(): Promise<void>;
}

/** Matches a worker's replies to the calls that wait for them. */
export class WorkerClient<Service> implements Executor<Service> {
  private readonly waiting = new Map<
    number,
    { resolve(result: never): void; reject(error: unknown): void; onPart?: EmitPart }
  >();
  private nextId = 0;
  private death: unknown;
  private isStopping = false;

  constructor(private readonly channel: Channel) {}

  get isDead(): boolean {
    return this.death !== undefined;
  }

  readonly call: Executor<Service>['call'] = (name, argument, transfer, onPart) =>
    new Promise((resolve, reject) => {
      if (this.death) return reject(this.death);
      this.channel.send({ id: this.nextId, name: name as string, argument }, transfer);
      this.waiting.set(this.nextId++, { resolve, reject, onPart });
      this.channel.keepAlive(true);
    });

  stop(): Promise<void> {
    this.isStopping = true;
    this.channel.keepAlive(true);
    return this.channel.end();
  }

  receive({ id, result, part, failure }: Reply): void {
    const caller = this.waiting.get(id);
    if (part !== undefined) {
      caller?.onPart?.(part);
      return;
    }
    this.waiting.delete(id);
    // A reply can arrive after `stop`, whose caller is still waiting for the worker to end.
    if (this.waiting.size === 0 && !this.isStopping) this.channel.keepAlive(false);
    if (failure) caller?.reject(revive(failure));
    else caller?.resolve(result as never);
  }

  /** Fails every pending and later call. Only the first cause is kept. */
  die(error: unknown): void {
    this.death ??= error;
    for (const { reject } of this.waiting.values()) reject(this.death);
    this.waiting.clear();
  }
}

/** The worker's side of one call. */
export async function answer(
  service: object,
  { id, name, argument }: Request,
  send: (reply: Reply) => void,
): Promise<void> {
  try {
    send({ id, result: await (service as Record<string, Method>)[name](argument, (part) => send({ id, part })) });
  } catch (error) {
    send({ id, failure: describe(error) });
  }
}

function renice({ niceness }: ThreadOptions): void {
  // On Linux each thread has its own priority, which the threads that it starts inherit.
  if (!niceness || process.platform !== 'linux') return;
  const { constants, getPriority, setPriority } = requirePackage<typeof import('node:os')>('node:os');
  try {
    setPriority(Math.min(getPriority() + niceness, constants.priority.PRIORITY_LOW));
  } catch {
    // A sandbox may forbid this, and the thread then keeps its priority.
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
