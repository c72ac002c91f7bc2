/** Parses large request bodies in worker threads. On the event loop, a few of them would delay every other request. */

import { Semaphore } from '../../base/async/semaphore.js';
import { inWorkerThread } from '../../base/threads/rpc.js';
import { WorkerPool } from '../../base/threads/worker-pool.js';
import { HttpError } from '../http-error.js';
import { INTAKE_NICENESS } from '../limits.js';
import type { Batch } from './batch.js';

const THREADS = 2;
/** Parsing a smaller body is quicker than handing it to a thread. */
const MIN_BYTES_FOR_THREAD = 32 * 1024;

/** Turns a protocol's request body into batches. Its input and output are plain data, so any thread can run it. */
export interface BodyParser<Input, Output> {
  /** The protocol's name, by which a thread finds the parser. It is also the `api` label of the request metrics. */
  readonly name: string;
  parse(body: Uint8Array, input: Input): Output & { readonly batches: readonly Batch[] };
}

export interface ParserThread {
  parse(task: { readonly name: string; readonly body: Uint8Array; readonly input: unknown }): ParseReply;
}

export interface ParseReply {
  readonly batches: readonly Batch[];
  /** An `HttpError` that the parser threw, as plain data. Thrown across threads, it would lose its status. */
  readonly httpError?: Pick<HttpError, 'status' | 'message' | 'remedy'>;
}

export class ParserPool {
  private readonly threads = new WorkerPool<ParserThread>(() =>
    inWorkerThread('server-parser-worker.cjs', { niceness: INTAKE_NICENESS }),
  );
  /** The queue needs no limit of its own, because `BodyReader` limits the memory of the bodies that wait. */
  private readonly semaphore = new Semaphore(THREADS);

  /** The body's memory may move to another thread, so the caller must not use it afterwards. */
  async parse<In, Out>({ name, parse }: BodyParser<In, Out>, body: Uint8Array, input: In): Promise<Out> {
    if (body.length < MIN_BYTES_FOR_THREAD) return parse(body, input);
    const moved = body.buffer.byteLength === body.length ? [body.buffer as ArrayBuffer] : [];
    const reply = await this.semaphore.run(() =>
      this.threads.use((thread) => thread.call('parse', { name, body, input }, moved)),
    );
    if (reply.httpError) throw new HttpError(reply.httpError.status, reply.httpError.message, reply.httpError.remedy);
    return reply as Out;
  }

  close(): Promise<void> {
    return this.threads.close();
  }
}
