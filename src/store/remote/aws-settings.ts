/** Finds credentials, region and endpoint as AWS's own tools do: in the variables, then in the profile files. */

import { readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import type * as Ini from 'ini';
import { LogidxError, reasonOf } from '../../base/errors.js';
import { unlessMissing } from '../../base/file-system.js';
import { requirePackage } from '../../base/package.js';

export interface AwsSettings {
  readonly accessKeyId: string;
  readonly secretAccessKey: string;
  readonly sessionToken?: string;
  readonly region: string;
  /** Absent for AWS itself. */
  readonly endpoint?: string;
  readonly maxAttempts: number;
  /** How long a connection may stay silent. */
  readonly timeoutMilliseconds: number;
}

const DEFAULT_ATTEMPTS = 8;
const DEFAULT_TIMEOUT_SECONDS = 10;

type Profile = Partial<Record<string, string>>;

export function awsSettings(env = process.env): AwsSettings {
  const name = env.AWS_PROFILE || env.AWS_DEFAULT_PROFILE || 'default';
  const configPath = env.AWS_CONFIG_FILE || join(homedir(), '.aws/config');
  const profile: Profile = {
    ...(name === 'default' && readProfile(configPath, name)),
    ...readProfile(configPath, `profile ${name}`),
    ...readProfile(env.AWS_SHARED_CREDENTIALS_FILE || join(homedir(), '.aws/credentials'), name),
  };
  const [accessKeyId, secretAccessKey, sessionToken] = (
    env.AWS_ACCESS_KEY_ID
      ? [env.AWS_ACCESS_KEY_ID, env.AWS_SECRET_ACCESS_KEY, env.AWS_SESSION_TOKEN]
      : [profile.aws_access_key_id, profile.aws_secret_access_key, profile.aws_session_token]
  ).map((value) => value?.trim() || undefined);
  if (!accessKeyId || !secretAccessKey) {
    refuse(
      `There are no S3 credentials in AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or in the profile "${name}".`,
      'Set both. For a role or single sign-on, "aws configure export-credentials --format env" prints them.',
    );
  }
  // Node would quote such a header in its own error.
  if (/[^ -~]/.test(accessKeyId + (sessionToken ?? '')))
    refuse('The S3 access key or session token has a character that none can have.', 'Copy it again.');
  const region = env.AWS_REGION || env.AWS_DEFAULT_REGION || profile.region || 'us-east-1';
  if (!REGION.test(region)) refuse(`"${region}" is not a region.`, 'Set AWS_REGION to one such as eu-west-1.');
  const endpoint = env.AWS_ENDPOINT_URL_S3 || env.AWS_ENDPOINT_URL || profile.endpoint_url;
  return {
    accessKeyId,
    secretAccessKey,
    sessionToken,
    region,
    endpoint: endpoint && checkedEndpoint(endpoint),
    maxAttempts: positive(env.AWS_MAX_ATTEMPTS || profile.max_attempts) ?? DEFAULT_ATTEMPTS,
    timeoutMilliseconds: (positive(env.LOGIDX_REMOTE_TIMEOUT) ?? DEFAULT_TIMEOUT_SECONDS) * 1000,
  };
}

export const REGION = /^[\w-]+$/;

const positive = (text: string | undefined): number | undefined => (Number(text) > 0 ? Number(text) : undefined);

function readProfile(path: string, section: string): Profile {
  let bytes: Buffer | undefined;
  try {
    bytes = unlessMissing(() => readFileSync(path));
  } catch (error) {
    refuse(`${path} cannot be read: ${reasonOf(error)}.`, 'Mend its permissions, or move it away.');
  }
  if (!bytes) return {};
  // The parser would take a "#" or ";" within a secret for the start of a comment.
  const text = new TextDecoder().decode(bytes).replace(/(?<=\S)[#;\\]/g, '\\$&');
  const sections = requirePackage<typeof Ini>('ini').parse(text);
  // The parser nests sections at the dots in their names.
  const values = section.split('.').reduce((outer, name) => outer?.[name], sections) ?? {};
  return Object.fromEntries(
    Object.entries(values).flatMap(([key, value]) => (typeof value === 'string' ? [[key.toLowerCase(), value]] : [])),
  );
}

/** Without any user and password, which must not reach a message. */
function checkedEndpoint(text: string): string {
  if (!/^https?:\/\//i.test(text) || !URL.canParse(text))
    refuse('The S3 endpoint is not a URL.', 'Set AWS_ENDPOINT_URL to one such as http://localhost:9000.');
  const { origin, pathname } = new URL(text);
  return origin + pathname.replace(/\/$/, '');
}

function refuse(message: string, remedy: string): never {
  throw new LogidxError('REMOTE_FAILED', { message, remedy });
}
