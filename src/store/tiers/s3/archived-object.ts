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
