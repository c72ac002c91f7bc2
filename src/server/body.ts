/** Reads request bodies into memory, with a limit on the size of each and on the total of those in use. */

import type { IncomingMessage } from 'node:http';
import { createGunzip } from 'node:zlib';
import { formatBytes } from '../base/text.js';
import { HttpError } from './http-error.js';
import { MAX_BODY_BYTES, MAX_BYTES_OF_ALL_BODIES } from './limits.js';

/** A body this small is always admitted, so that a flood of events does not lock searches out. */
const SMALL_BYTES = 64 * 1024;

export class BodyReader {
  private totalBytes = 0;

  /** Reads the body and passes it to `use`. The body counts against the total until `use` has finished. */
  async with<T>(
    request: IncomingMessage,
    use: (body: Buffer) => T | Promise<T>,
    maxBytes = MAX_BODY_BYTES,
  ): Promise<T> {
    let held = 0;
    const hold = (bytes: number): void => {
      held += bytes;
      this.totalBytes += bytes;
      if (held > SMALL_BYTES && this.totalBytes > MAX_BYTES_OF_ALL_BODIES)
        throw new HttpError(503, 'The server has too many large requests in hand.', 'Send it again shortly.');
    };
    try {
      return await use(await readBody(request, maxBytes, hold));
    } finally {
      this.totalBytes -= held;
    }
  }
}

function readBody(request: IncomingMessage, maxBytes: number, hold: (bytes: number) => void): Promise<Buffer> {
  const tooLarge = (): HttpError =>
    new HttpError(
      413,
      `The body is larger than ${formatBytes(maxBytes)}, as sent or once inflated.`,
      'Send less at a time.',
    );
  const encoding = request.headers['content-encoding']?.toLowerCase() || 'identity';
  if (!['identity', 'gzip', 'x-gzip'].includes(encoding))
    throw new HttpError(415, 'That Content-Encoding is not supported.', 'Use gzip, or none.');
  if (Number(request.headers['content-length']) > maxBytes) throw tooLarge();

  return new Promise((resolve, reject) => {
    const gunzip = encoding === 'identity' ? undefined : createGunzip({ chunkSize: SMALL_BYTES });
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
        if (size > maxBytes) throw tooLarge();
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
