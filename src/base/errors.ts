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
  /** For a fault in a query: its text, and where the fault starts, in UTF-16 units from 0. */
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

/** A code for programs; a cause and a remedy for people. */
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

/** The `ENOENT` or the like of a failed system call, else undefined. */
export function systemCode(error: unknown): string | undefined {
  const { code, syscall } = (error ?? {}) as NodeJS.ErrnoException;
  return syscall === undefined ? undefined : code;
}

/** What went wrong, without the code and call name that Node puts around a system error. */
export function reasonOf(error: unknown): string {
  const message = error instanceof Error ? error.message : String(error);
  return systemCode(error) ? (/^\w+: ([^,]+)/.exec(message)?.[1] ?? message) : message;
}

/** The reason, and then the remedy if there is one, for a warning or a line of a log. */
export function reasonAndRemedy(error: unknown): string {
  return error instanceof LogidxError ? `${error.message} ${error.remedy}` : reasonOf(error);
}

export function refuseOption(message: string, remedy: string): never {
  throw new LogidxError('BAD_OPTION', { message, remedy });
}
