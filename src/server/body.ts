/** Reads request bodies into memory, with a limit on the size of each and on the total of those in use. */

import type { IncomingMessage } from 'node:http';
import { createGunzip } from 'node:zlib';
import { bodyTooLarge, type Decompressor } from './decompress.js';
import { HttpError } from './http-error.js';
import { MAX_BODY_BYTES, MAX_BYTES_OF_ALL_BODIES } from './limits.js';

/** A body this small is always admitted, so that a flood of events does not lock searches out. */
const SMALL_BYTES = 64 * 1024;

export interface BodyOptions {
  readonly maxBytes?: number;
  /** The values of `Content-Encoding` that the route takes besides gzip, which is inflated as it arrives. */
  readonly encodings?: ReadonlyMap<string, Decompressor>;
  /** A compression that is part of the body's format, and so is not named in that header. */
  readonly inner?: Decompressor;
}

export function encodingOf({ headers }: IncomingMessage): string {
  return headers['content-encoding']?.toLowerCase() || 'identity';
}

export class BodyReader {
  private totalBytes = 0;

  /** Reads the body and passes it to `use`. The body counts against the total until `use` has finished. */
  async with<T>(
    request: IncomingMessage,
    use: (body: Buffer) => T | Promise<T>,
    { maxBytes = MAX_BODY_BYTES, encodings, inner }: BodyOptions = {},
  ): Promise<T> {
    const encoding = encodingOf(request);
    const isGzip = encoding === 'gzip' || encoding === 'x-gzip';
    const outer = encodings?.get(encoding);
    if (!isGzip && !outer && encoding !== 'identity') {
      const taken = ['gzip', ...(encodings?.keys() ?? [])].join(', ');
      throw new HttpError(415, 'That Content-Encoding is not supported.', `Use ${taken}, or none.`);
    }
    let held = 0;
    const hold = (bytes: number): void => {
      held += bytes;
      this.totalBytes += bytes;
      if (held > SMALL_BYTES && this.totalBytes > MAX_BYTES_OF_ALL_BODIES)
        throw new HttpError(503, 'The server has too many large requests in hand.', 'Send it again shortly.');
    };
    try {
      let body = await readBody(request, isGzip, maxBytes, hold);
      for (const decompress of [outer, inner])
        if (decompress && body.length > 0) body = await gather(decompress(body, maxBytes), maxBytes, hold);
      return await use(body);
    } finally {
      this.totalBytes -= held;
    }
  }
}

type Hold = (bytes: number) => void;

async function gather(output: ReturnType<Decompressor>, maxBytes: number, hold: Hold): Promise<Buffer> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of output) {
    size += chunk.length;
    if (size > maxBytes) throw bodyTooLarge(maxBytes);
    hold(chunk.length);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

function readBody(request: IncomingMessage, isGzip: boolean, maxBytes: number, hold: Hold): Promise<Buffer> {
  if (Number(request.headers['content-length']) > maxBytes) throw bodyTooLarge(maxBytes);

  return new Promise((resolve, reject) => {
    const gunzip = isGzip ? createGunzip({ chunkSize: SMALL_BYTES }) : undefined;
    const source = gunzip ? request.pipe(gunzip) : request;
    const chunks: Buffer[] = [];
    let size = 0;
    const fail = (error: unknown): void => {
      source.off('data', onData);
      chunks.length = 0;
      // Discard the rest of the body. Otherwise the client would see a broken connection instead of the reply.
      request.unpipe().resume();
      gunzip?.destroy();
      reject(error);
    };
    const onData = (chunk: Buffer): void => {
      try {
        size += chunk.length;
        if (size > maxBytes) throw bodyTooLarge(maxBytes);
        hold(chunk.length);
        chunks.push(chunk);
      } catch (error) {
        fail(error);
      }
    };
    source.on('data', onData).on('end', () => resolve(Buffer.concat(chunks.splice(0))));
    gunzip?.on('error', () => fail(new HttpError(400, 'The body is not whole gzip data.')));
    request.on('error', () => fail(new HttpError(400, 'The body was cut short.')));
  });
}
