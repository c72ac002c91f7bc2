/**
 * The credentials that sign a request. Plain keys are used as they are, which spares each thread the loading of AWS's
 * credential chain. The chain gives every other kind, and renews them before they expire.
 */

import { type AwsSettings, refuse } from './aws-settings.js';

export interface Credentials {
  readonly accessKeyId: string;
  readonly secretAccessKey: string;
  readonly sessionToken?: string;
}

type Chain = (options: { forceRefresh: boolean }) => Promise<Credentials>;

/** A chain remembers its credentials, so a thread keeps it for as long as the profile stays the same. */
let known: { key: string; chain: Promise<Chain> } | undefined;

/** Set `forceRefresh` if S3 has reported that the last credentials have expired. */
export async function awsCredentials(
  settings: AwsSettings,
  forceRefresh = false,
  env = process.env,
): Promise<Credentials> {
  const { accessKeyId, secretAccessKey, sessionToken } =
    plainKeys(settings, env) ?? (await fromChain(settings, forceRefresh));
  // Checked here, since Node's own error for an invalid header would quote the secret.
  if (/[^ -~]/.test(accessKeyId + (sessionToken ?? '')))
    refuse('The S3 access key or session token has a character that none can have.', 'Copy it again.');
  return { accessKeyId, secretAccessKey, sessionToken };
}

/** The variables come before a profile, as in AWS's command line. Its SDK has them the other way round. */
function plainKeys({ profile = {} }: AwsSettings, env: NodeJS.ProcessEnv): Credentials | undefined {
  if (!env.AWS_ACCESS_KEY_ID && profile.role_arn) return undefined;
  const [accessKeyId, secretAccessKey, sessionToken] = (
    env.AWS_ACCESS_KEY_ID
      ? [env.AWS_ACCESS_KEY_ID, env.AWS_SECRET_ACCESS_KEY, env.AWS_SESSION_TOKEN]
      : [profile.aws_access_key_id, profile.aws_secret_access_key, profile.aws_session_token]
  ).map((value) => value?.trim() || undefined);
  if (!accessKeyId) return undefined;
  if (secretAccessKey) return { accessKeyId, secretAccessKey, sessionToken };
  return refuse(
    'There are no S3 credentials, since the access key has no secret.',
    'Set AWS_SECRET_ACCESS_KEY too, or aws_secret_access_key in the profile.',
  );
}

async function fromChain(settings: AwsSettings, forceRefresh: boolean): Promise<Credentials> {
  const { profileName, profile, region } = settings;
  // The chain would go on to the machine's own role, which is not what a mistyped name asks for.
  if (profileName && profileName !== 'default' && !profile) {
    refuse(
      `There are no S3 credentials, since there is no profile "${profileName}".`,
      'Set AWS_PROFILE to one that "aws configure list-profiles" lists.',
    );
  }
  const key = JSON.stringify([profileName, profile, region]);
  if (known?.key !== key) known = { key, chain: loadChain(settings) };
  const chain = await known.chain;
  try {
    return await chain({ forceRefresh });
  } catch (error) {
    return refuse(...whyNone(settings, error as NodeJS.ErrnoException));
  }
}

async function loadChain({ profileName, region }: AwsSettings): Promise<Chain> {
  // The warning is about later releases of the SDK than the one that is pinned.
  process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED ??= 'true';
  const { defaultProvider } = await import('@aws-sdk/credential-provider-node');
  // Without a logger, the SDK prints the errors of failed renewals, which can quote secrets.
  const logger = { debug() {}, info() {}, warn() {}, error() {} };
  return defaultProvider({ profile: profileName, ignoreCache: true, logger, parentClientConfig: { region } });
}

/** Only the error's code is quoted: its message can repeat a command line, what that printed, or a token. */
function whyNone(
  { profileName = 'default', profile = {} }: AwsSettings,
  error: NodeJS.ErrnoException,
): [message: string, remedy: string] {
  const code = /^(?!CredentialsProviderError$|Error$)[A-Za-z]{1,60}$/.exec(error.code ?? error.name)?.[0];
  const failed = (what: string): string => `There are no S3 credentials, since ${what}${code ? ` (${code})` : ''}.`;
  const ofProfile = `of the profile "${profileName}"`;
  const check = 'Run "aws sts get-caller-identity" with the same settings to see why.';
  if (profile.role_arn) return [failed(`the role ${ofProfile} could not be assumed`), check];
  if (profile.credential_process)
    return [failed(`the credential_process ${ofProfile} gave none`), 'Run that command by itself to see why.'];
  if (profile.sso_session || profile.sso_start_url)
    return [failed(`the single sign-on ${ofProfile} failed`), `Run "aws sso login --profile ${profileName}".`];
  const { env } = process;
  if (env.AWS_WEB_IDENTITY_TOKEN_FILE) return [failed('the role in AWS_ROLE_ARN could not be assumed'), check];
  if (env.AWS_CONTAINER_CREDENTIALS_FULL_URI || env.AWS_CONTAINER_CREDENTIALS_RELATIVE_URI)
    return [failed("the container's role gave none"), check];
  return [
    failed(`neither the variables, the profile "${profileName}" nor a role of this machine gave any`),
    'Set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE, or give the machine a role.',
  ];
}
