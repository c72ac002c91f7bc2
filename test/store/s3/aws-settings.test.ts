import { join } from 'node:path';
import { expect, test } from 'vitest';
import { awsCredentials } from '../../../src/store/tiers/s3/aws-credentials.js';
import { awsSettings } from '../../../src/store/tiers/s3/aws-settings.js';
import { scratch } from '../../support/scratch.js';

test('profile files are read as people write them, and the variables come first', async () => {
  const folder = scratch({
    config: '# Mine\n[profile default]\nregion = eu-west-1 # Ireland\nendpoint_url = http://localhost:9000/\n',
    credentials: '[default]\nAWS_ACCESS_KEY_ID=me\naws_secret_access_key = a#b;c\\d=\n',
  });
  const env = { AWS_CONFIG_FILE: join(folder, 'config'), AWS_SHARED_CREDENTIALS_FILE: join(folder, 'credentials') };
  const settings = await awsSettings(env);
  expect(settings).toMatchObject({ region: 'eu-west-1', endpoint: 'http://localhost:9000' });
  expect(await awsCredentials(settings, false, env)).toEqual({ accessKeyId: 'me', secretAccessKey: 'a#b;c\\d=' });
  const keys = { AWS_PROFILE: 'default', AWS_ACCESS_KEY_ID: 'you', AWS_SECRET_ACCESS_KEY: 'yours' };
  expect(await awsCredentials(settings, false, keys)).toEqual({ accessKeyId: 'you', secretAccessKey: 'yours' });
});
