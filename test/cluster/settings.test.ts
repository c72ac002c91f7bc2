import { expect, test } from 'vitest';
import { connectionOptions } from '../../src/cluster/nats/settings.js';

test.each([
  ['nats.example:4222', true],
  ['token@nats.example', true],
  ['localhost:4222,nats.example:4222', true],
  ['tls://localhost', true],
  ['nats://nats.example:4222', false],
  ['user:password@localhost:4222', false],
  ['127.0.0.1:4222, [::1]:4222', false],
])('--cluster %s needs TLS: %s', (cluster, needsTls) => {
  expect('tls' in connectionOptions(cluster, {})).toBe(needsTls);
});
