// MinIO checks the signatures. AWS's own services for credentials cannot be run here, so one mock on loopback is all of them.

import { execFile } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { open } from '../../../src/index.js';
import { awsCredentials } from '../../../src/store/tiers/s3/aws-credentials.js';
import { awsSettings } from '../../../src/store/tiers/s3/aws-settings.js';
import { S3Client } from '../../../src/store/tiers/s3/s3-client.js';
import { BIN, environment, PATIENCE } from '../../support/cli.js';
import { ALL, threeDays } from '../../support/life-cycle.js';
import { KEYS, startMinio, startProxy } from '../../support/minio.mjs';
import { allRaw, asText, collect, scratch } from '../../support/scratch.js';

let minio;
let mock;
let mockUrl;
/** Temporary credentials that MinIO has issued. */
let role;

beforeAll(async () => {
  minio = await startMinio();
  const issued = await minio.assumeRole();
  const [AccessKeyId, SecretAccessKey, Token] = ['AccessKeyId', 'SecretAccessKey', 'SessionToken'].map(
    (name) => new RegExp(`<${name}>(.*?)<`).exec(issued)[1],
  );
  const expiration = Date.now() + 3_600_000;
  role = { AccessKeyId, SecretAccessKey, Token, Expiration: new Date(expiration).toISOString() };
  const roleCredentials = {
    accessKeyId: AccessKeyId,
    secretAccessKey: SecretAccessKey,
    sessionToken: Token,
    expiration,
  };
  mock = createServer(async (request, response) => {
    const form = new URLSearchParams(Buffer.concat(await request.toArray()).toString());
    const { url } = request;
    if (form.get('RoleArn')?.endsWith('denied'))
      response
        .writeHead(403)
        .end('<ErrorResponse><Error><Code>AccessDenied</Code><Message>hunter2</Message></Error></ErrorResponse>');
    else if (form.has('Action')) response.end(issued.replace(/(<\/?)AssumeRole(?=Res)/g, `$1${form.get('Action')}`));
    else if (url.startsWith('/federation/credentials')) response.end(JSON.stringify({ roleCredentials }));
    else if (url.endsWith('/api/token') || url.endsWith('security-credentials/')) response.end('web');
    else response.end(JSON.stringify(role));
  });
  await once(mock.listen(0, '127.0.0.1'), 'listening');
  mockUrl = `http://127.0.0.1:${mock.address().port}`;
});
afterAll(() => {
  mock?.close();
  return minio?.stop();
});

/** A home folder with these settings, and variables that lead nowhere but to it, MinIO and the mock. */
function machine(config, variables = () => ({})) {
  const sso = { accessToken: 'hunter2', expiresAt: new Date(Date.now() + 3_600_000).toISOString() };
  const home = scratch({
    config,
    token: 'hunter2',
    [`.aws/sso/cache/${createHash('sha1').update('work').digest('hex')}.json`]: JSON.stringify(sso),
    'print.cjs': `const [, , seconds = 3600] = process.argv;
      require('fs').appendFileSync(__dirname + '/runs', '.');
      const Expiration = new Date(Date.now() + seconds * 1000);
      console.log(JSON.stringify({ ...${JSON.stringify(role)}, SessionToken: '${role.Token}', Expiration, Version: 1 }));`,
  });
  return {
    ...minio.env(),
    HOME: home,
    AWS_ACCESS_KEY_ID: '',
    AWS_SECRET_ACCESS_KEY: '',
    AWS_CONFIG_FILE: join(home, 'config'),
    AWS_ENDPOINT_URL: mockUrl,
    AWS_ENDPOINT_URL_S3: minio.endpoint,
    AWS_EC2_METADATA_SERVICE_ENDPOINT: mockUrl,
    ...variables(home),
  };
}

const run = (cwd, env, ...args) =>
  new Promise((resolve) =>
    execFile(process.execPath, [BIN, ...args], { cwd, env: environment(env) }, (error, stdout, stderr) =>
      resolve({ status: error?.code ?? 0, stdout, stderr }),
    ),
  );

function stubAll(env) {
  onTestFinished(vi.unstubAllEnvs);
  for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
}

const ROLE = 'arn:aws:iam::123456789012:role';
const PRINT = `credential_process = "${process.execPath}" "$HOME/print.cjs"`;
const assumed = (name) => `[default]\nrole_arn = ${ROLE}/${name}\nsource_profile = me
[profile me]\naws_access_key_id = ${KEYS.accessKeyId}\naws_secret_access_key = ${KEYS.secretAccessKey}`;
const signOn = (session) => `[default]\nsso_session = ${session}\nsso_account_id = 1\nsso_role_name = logs
[sso-session ${session}]\nsso_region = us-east-1\nsso_start_url = http://127.0.0.1/start`;
const webIdentity = (name) => (home) => ({
  AWS_ROLE_ARN: `${ROLE}/${name}`,
  AWS_WEB_IDENTITY_TOKEN_FILE: join(home, 'token'),
});

test.each([
  ['an instance role', '', () => ({ AWS_EC2_METADATA_DISABLED: 'false' })],
  ['a container role', '', () => ({ AWS_CONTAINER_CREDENTIALS_FULL_URI: `${mockUrl}/container` })],
  ['a web identity', '', webIdentity('logs')],
  ['an assumed role', assumed('logs')],
  ['single sign-on', signOn('work')],
  ['a process', `[profile ops]\n${PRINT}`, () => ({ AWS_DEFAULT_PROFILE: 'ops' })],
])('credentials come from %s, in silence', async (name, config, variables) => {
  const { folder } = await threeDays();
  const env = machine(config, variables);
  expect(await run(folder, env, 'offload', `s3://logs/${name}`)).toMatchObject({ status: 0, stderr: '' });
  const found = await run(folder, env, 'search', 'line', '--oldest-first', '--stats', 'none');
  expect(found).toEqual({ status: 0, stdout: asText(ALL), stderr: '' });
});

test('a failure names its source, and quotes no secret', async () => {
  for (const [cause, config, variables] of [
    ['could not be assumed (AccessDenied)', assumed('denied')],
    ['the role in AWS_ROLE_ARN could not be assumed', '', webIdentity('denied')],
    ['aws sso login --profile default', signOn('expired')],
    ['the credential_process of the profile "default"', '[default]\ncredential_process = echo hunter2 >&2 && false'],
    ['there is no profile "opz"', '', () => ({ AWS_PROFILE: 'opz', AWS_EC2_METADATA_DISABLED: 'false' })],
    ['nor a role of this machine', ''],
  ]) {
    const { status, stderr } = await run(scratch(), machine(config, variables), 'attach', 's3://logs/none');
    expect([status, stderr]).toEqual([2, expect.stringContaining(cause)]);
    expect(stderr).not.toMatch(/hunter2|not-a-real-secret|\n\s+at /);
  }
});

test('credentials are renewed as they near their end, and when S3 calls them expired', async () => {
  const proxy = await startProxy(minio.endpoint);
  onTestFinished(proxy.stop);
  const runs = () => readFileSync(join(process.env.HOME, 'runs')).length;
  const list = () => collect(new S3Client('logs').list('s3://logs/none'));
  stubAll(machine(`[default]\n${PRINT} 60`));
  await expect.poll(() => list().then(runs), PATIENCE).toBeGreaterThan(2);
  // The SDK renews in the background. Outlast that, or its process would start in the next home and be counted there.
  await awsCredentials(await awsSettings(), true);

  stubAll(machine(`[default]\n${PRINT} 3601`, () => ({ AWS_ENDPOINT_URL_S3: proxy.url })));
  await list();
  await list();
  expect(runs()).toBe(1);
  proxy.fault = () => (runs() === 1 ? 'expire' : undefined);
  await list();
  expect(runs()).toBe(2);
  proxy.fault = () => 'expire';
  await expect(list()).rejects.toThrow('400 ExpiredToken');
});

test('worker threads get credentials too', async () => {
  const { folder, store } = await threeDays();
  const env = machine(`[default]\n${PRINT}`);
  await run(folder, env, 'offload', 's3://logs/threads');
  rmSync(join(env.HOME, 'runs'));
  stubAll(env);
  const opened = await open(store);
  const inThreads = { search: (query) => opened.search(query, { timeoutMilliseconds: 60_000 }) };
  expect(await allRaw(inThreads)).toEqual(ALL);
  expect(readFileSync(join(env.HOME, 'runs'), 'utf8')).toBe('.');
});
