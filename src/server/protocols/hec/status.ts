/** The replies of Splunk's HTTP Event Collector. Clients act on the codes, so these must match Splunk's. */

import { errorText, HttpError, statusOf } from '../../http-error.js';

/** Each row is HEC's code, the HTTP status and the text. */
const STATUSES = {
  success: [0, 200, 'Success'],
  tokenRequired: [2, 401, 'Token is required'],
  invalidAuthorization: [3, 401, 'Invalid authorization'],
  invalidToken: [4, 403, 'Invalid token'],
  noData: [5, 400, 'No data'],
  invalidFormat: [6, 400, 'Invalid data format'],
  incorrectIndex: [7, 400, 'Incorrect index'],
  internalError: [8, 500, 'Internal server error'],
  busy: [9, 503, 'Server is busy'],
  channelMissing: [10, 400, 'Data channel is missing'],
  invalidChannel: [11, 400, 'Invalid data channel'],
  eventRequired: [12, 400, 'Event field is required'],
  eventBlank: [13, 400, 'Event field cannot be blank'],
  tokenInQuery: [16, 400, 'Query string authorization is not enabled'],
  healthy: [17, 200, 'HEC is healthy'],
  unhealthy: [18, 503, 'HEC is unhealthy, queues are full'],
  shuttingDown: [23, 503, 'Server is shutting down'],
} as const;

type StatusName = keyof typeof STATUSES;

export interface HecReply {
  readonly text: string;
  readonly code: number;
  readonly 'invalid-event-number'?: number;
  /** An addition to Splunk's reply, which explains the error in more detail than the fixed text. */
  readonly detail?: string;
}

export function hecReply(name: StatusName): HecReply {
  return { text: STATUSES[name][2], code: STATUSES[name][0] };
}

export class HecError extends HttpError {
  constructor(
    readonly kind: StatusName,
    readonly detail?: string,
    /** The position of the bad event in the request, from 0. */
    readonly eventNumber?: number,
  ) {
    super(STATUSES[kind][1], STATUSES[kind][2]);
  }
}

/** The error for one envelope, as plain data that can cross threads. */
export type BadEvent = Pick<HecError, 'kind' | 'detail' | 'eventNumber'>;

export function hecFailure(error: unknown): HecReply {
  if (!(error instanceof HecError)) {
    const status = statusOf(error);
    return {
      ...hecReply(status === 503 ? 'busy' : status >= 500 ? 'internalError' : 'invalidFormat'),
      detail: errorText(error),
    };
  }
  const { kind, detail, eventNumber } = error;
  // Splunk counts from 1 for an incorrect index, and from 0 for every other error.
  const number = eventNumber !== undefined && kind === 'incorrectIndex' ? eventNumber + 1 : eventNumber;
  return { ...hecReply(kind), 'invalid-event-number': number, detail };
}
