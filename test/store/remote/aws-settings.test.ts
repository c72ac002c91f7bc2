import { join } from 'node:path';
import { expect, test } from 'vitest';
import { awsSettings } from '../../../src/store/remote/aws-settings.js';
import { scratch } from '../../support/scratch.js';

test('profile files are read as people write them', () => {
  const folder = scratch({
    config: '# Mine\n[profile default]\nregion = eu-west-1 # Ireland\n',
    credentials: '[default]\nAWS_ACCESS_KEY_ID=me\naws_secret_access_key = a#b;c\\d=\n',
  });
  const env = { AWS_CONFIG_FILE: join(folder, 'config'), AWS_SHARED_CREDENTIALS_FILE: join(folder, 'credentials') };
  expect(awsSettings(env)).toMatchObject({ region: 'eu-west-1', accessKeyId: 'me', secretAccessKey: 'a#b;c\\d=' });
});
