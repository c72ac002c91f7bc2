/** URLs of the form `s3://bucket/prefix`. */

import { refuseOption } from '../base/errors.js';

export interface S3Location {
  readonly bucket: string;
  /** The key has no slash at either end, and may be empty. */
  readonly key: string;
}

export function parseRemoteUrl(url: string): S3Location {
  const [, bucket, path = ''] = /^s3:\/\/([\w][\w.-]{1,254})(?:\/([^\0-\x1f?#@]*))?$/i.exec(url) ?? [];
  const parts = path.split('/').filter(Boolean);
  if (bucket && !parts.some((part) => part === '.' || part === '..')) return { bucket, key: parts.join('/') };
  // The URL is not quoted, since it may hold a password.
  return refuseOption(
    'That is not a URL of the form s3://bucket/prefix.',
    "Credentials go in the AWS_* variables or a profile, and a server's address in AWS_ENDPOINT_URL.",
  );
}

/** The URL of something under another, in the one spelling that is stored. */
export function remoteUrl(url: string, ...names: string[]): string {
  const { bucket, key } = parseRemoteUrl(url);
  return `s3://${[bucket, key, ...names].filter(Boolean).join('/')}`;
}
