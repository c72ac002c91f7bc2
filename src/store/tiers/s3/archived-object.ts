/** The error for an object that S3 has moved to Glacier. The object is not damaged, and others may be readable. */

import { LogidxError } from '../../../base/errors.js';

export class ArchivedObject extends LogidxError {
  constructor(url: string) {
    super('REMOTE_FAILED', {
      message: `${url} is archived in S3 Glacier, and cannot be read until it is restored (403 InvalidObjectState).`,
      remedy: 'Restore it with "aws s3api restore-object", then run the command again.',
    });
  }
}

/** Whether a read failed in a way that trying again would not mend, unlike a failure of the network. */
export const isDamagedOrArchived = (error: unknown): boolean =>
  error instanceof ArchivedObject || (error instanceof LogidxError && error.code === 'BUCKET_DAMAGED');
