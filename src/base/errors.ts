/** Errors that a person can act on. Anything else that reaches the command line is a bug. */

export type ErrorCode =
  | 'BAD_OPTION'
  | 'BAD_CONFIG'
  | 'BAD_QUERY'
  | 'BAD_INPUT'
  | 'LIMIT_EXCEEDED'
  | 'NO_STORE'
  | 'STORE_VERSION'
  | 'STORE_BUSY'
  | 'STORE_IO'
  | 'CATALOG_DAMAGED'
  | 'BUCKET_DAMAGED'
  | 'REMOTE_FAILED'
  | 'CLUSTER_FAILED'
  | 'INCOMPLETE'
  | 'UNSUPPORTED_PLATFORM';

export interface ErrorDetails {
  readonly message: string;
  readonly remedy: string;
  /** For an error in a query: the query's text, and where the error starts, in UTF-16 units from 0. */
  readonly location?: QueryLocation;
  readonly cause?: unknown;
}

/** An error as JSON. */
export interface ErrorBody extends Omit<ErrorDetails, 'cause'> {
  readonly code: ErrorCode;
}

export interface QueryLocation {
  readonly query: string;
  readonly offset: number;
}

/** An error with a code for programs, and with a message and a remedy for people. */
export class LogidxError extends Error {
  readonly code: ErrorCode;
  readonly remedy: string;
  readonly location: QueryLocation | undefined;

  constructor(code: ErrorCode, { message, remedy, location, cause }: ErrorDetails) {
    super(message, { cause });
    this.name = 'LogidxError';
    this.code = code;
    this.remedy = remedy;
    this.location = location;
  }
}

/** The code of a failed system call, such as `ENOENT`. Undefined for any other error. */
export function systemCode(error: unknown): string | undefined {
  const { code, syscall } = (error ?? {}) as NodeJS.ErrnoException;
  return syscall === undefined ? undefined : code;
}

/** An error's message, without the code and the call's name that Node puts around a system error. */
export function reasonOf(error: unknown): string {
  const message = error instanceof Error ? error.message : String(error);
  return systemCode(error) ? (/^\w+: ([^,]+)/.exec(message)?.[1] ?? message) : message;
}

/** Formats an error for a warning or a log line: its message, and then its remedy if it has one. */
export function reasonAndRemedy(error: unknown): string {
  return error instanceof LogidxError ? `${error.message} ${error.remedy}` : reasonOf(error);
}

export function refuseOption(message: string, remedy: string): never {
  throw new LogidxError('BAD_OPTION', { message, remedy });
}
