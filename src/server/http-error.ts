/** Maps errors to HTTP statuses and reply bodies. */

import type { QueueLimit } from '../base/async/semaphore.js';
import { type ErrorBody, type ErrorCode, LogidxError } from '../base/errors.js';

/** An error with an explicit HTTP status. For any other error, `statusOf` derives the status from its code. */
export class HttpError extends LogidxError {
  constructor(
    readonly status: number,
    message: string,
    remedy = '',
  ) {
    super(status === 503 ? 'STORE_BUSY' : 'BAD_INPUT', { message, remedy });
  }
}

const CLIENT_ERROR_CODES: readonly ErrorCode[] = ['BAD_OPTION', 'BAD_QUERY', 'BAD_INPUT', 'LIMIT_EXCEEDED'];

export function statusOf(error: unknown): number {
  if (error instanceof HttpError) return error.status;
  if (error instanceof LogidxError) return CLIENT_ERROR_CODES.includes(error.code) ? 400 : 503;
  return (error as { statusCode?: number } | undefined)?.statusCode ?? 500;
}

export function errorBodyOf(error: unknown): ErrorBody {
  if (error instanceof LogidxError) {
    const { code, message, remedy, location } = error;
    return { code, message, remedy, location };
  }
  const message = error instanceof Error ? error.message : String(error);
  return statusOf(error) < 500
    ? { code: 'BAD_INPUT', message, remedy: '' }
    : { code: 'INCOMPLETE', message: `Internal error: ${message}`, remedy: 'This is a bug in logidx.' };
}

export function errorText(error: unknown): string {
  const { message, remedy } = errorBodyOf(error);
  return `${message} ${remedy}`.trim();
}

export function shuttingDown(): HttpError {
  return new HttpError(503, 'The server is shutting down.', 'Try again when it is back.');
}

/** A limit on a semaphore's queue, past which requests get a 503. `what` names the tasks, in the plural. */
export function busyAfter(maxWaiting: number, what: string): QueueLimit {
  return {
    maxWaiting,
    error: (tasks) => new HttpError(503, `The server has ${tasks} ${what} already.`, 'Try again later.'),
  };
}
