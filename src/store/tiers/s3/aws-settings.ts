/** Finds the region and the endpoint as AWS's own tools do: in the variables, then in the profile files. */

import { readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { LogidxError, reasonOf } from '../../../base/errors.js';
import { unlessMissing } from '../../../base/file-system.js';

export interface AwsSettings {
  /** Absent if no variable names a profile. */
  readonly profileName?: string;
  /** Absent if the files do not have the profile. Its keys are in lower case. */
  readonly profile?: Profile;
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

export async function awsSettings(env = process.env): Promise<AwsSettings> {
  const profileName = env.AWS_PROFILE || env.AWS_DEFAULT_PROFILE || undefined;
  const profile = await readProfile(env, profileName ?? 'default');
  const region = env.AWS_REGION || env.AWS_DEFAULT_REGION || profile?.region || 'us-east-1';
  if (!REGION.test(region)) refuse(`"${region}" is not a region.`, 'Set AWS_REGION to one such as eu-west-1.');
  const endpoint = env.AWS_ENDPOINT_URL_S3 || env.AWS_ENDPOINT_URL || profile?.endpoint_url;
  return {
    profileName,
    profile,
    region,
    endpoint: endpoint && checkedEndpoint(endpoint),
    maxAttempts: positive(env.AWS_MAX_ATTEMPTS || profile?.max_attempts) ?? DEFAULT_ATTEMPTS,
    timeoutMilliseconds: (positive(env.LOGIDX_REMOTE_TIMEOUT) ?? DEFAULT_TIMEOUT_SECONDS) * 1000,
  };
}

export const REGION = /^[\w-]+$/;

const positive = (text: string | undefined): number | undefined => (Number(text) > 0 ? Number(text) : undefined);

async function readProfile(env: NodeJS.ProcessEnv, name: string): Promise<Profile | undefined> {
  const [configFilepath, filepath] = [
    env.AWS_CONFIG_FILE || '~/.aws/config',
    env.AWS_SHARED_CREDENTIALS_FILE || '~/.aws/credentials',
  ].map((path) => (path.startsWith('~/') ? join(homedir(), path.slice(2)) : path));
  if ([configFilepath, filepath].filter(isThere).length === 0) return undefined;
  const { parseKnownFiles } = await import('@smithy/core/config');
  const profile = (await parseKnownFiles({ configFilepath, filepath, ignoreCache: true }))[name];
  return profile && Object.fromEntries(Object.entries(profile).map(([key, value]) => [key.toLowerCase(), value]));
}

/** The SDK takes an unreadable file for an empty one, and would then send requests to AWS, not its endpoint. */
function isThere(path: string): boolean {
  try {
    return unlessMissing(() => readFileSync(path)) !== undefined;
  } catch (error) {
    return refuse(`${path} cannot be read: ${reasonOf(error)}.`, 'Mend its permissions, or move it away.');
  }
}

/** Drops any user and password, which must not reach a message. */
function checkedEndpoint(text: string): string {
  if (!/^https?:\/\//i.test(text) || !URL.canParse(text))
    refuse('The S3 endpoint is not a URL.', 'Set AWS_ENDPOINT_URL to one such as http://localhost:9000.');
  const { origin, pathname } = new URL(text);
  return origin + pathname.replace(/\/$/, '');
}

export function refuse(message: string, remedy: string): never {
  throw new LogidxError('REMOTE_FAILED', { message, remedy });
}
