import { randomBytes } from 'node:crypto';
import { expect, onTestFinished, test, vi } from 'vitest';
import { SECRET_BYTES, SessionKeys } from '../../src/server/auth/session-keys.js';
import { hashOf } from '../../src/server/auth/token-file.js';

test('a session key works for an hour, wherever the secret is the same, and only if it is unchanged', () => {
  vi.useFakeTimers({ toFake: ['Date'] });
  onTestFinished(() => void vi.useRealTimers());
  const [secret, hash] = [randomBytes(SECRET_BYTES), hashOf('token')];
  const key = new SessionKeys(secret).issue(hash);
  const keys = new SessionKeys(secret);

  expect(new SessionKeys(randomBytes(SECRET_BYTES)).tokenHashIn(key)).toBeUndefined();
  for (let at = 0; at < key.length; at++)
    expect(keys.tokenHashIn(key.slice(0, at) + (key[at] === 'A' ? 'B' : 'A') + key.slice(at + 1))).toBeUndefined();
  for (const other of ['', hash, key.slice(1), `${key}A`]) expect(keys.tokenHashIn(other)).toBeUndefined();
  vi.advanceTimersByTime(3_599_999);
  expect(keys.tokenHashIn(key)).toBe(hash);
  vi.advanceTimersByTime(1);
  expect(keys.tokenHashIn(key)).toBeUndefined();
});
