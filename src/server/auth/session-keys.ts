/**
 * Makes and reads session keys. A key holds its token's hash and its end, sealed with a secret. So nothing is stored
 * for a session, and every server that has the secret accepts it.
 *
 *   offset  bytes  field, in base64url
 *        0     12  nonce of AES-256-GCM
 *       12     32  the token's hash, encrypted
 *       44      6  the end of the session in milliseconds, big-endian, encrypted
 *       50     16  tag
 */

import { createCipheriv, createDecipheriv, randomBytes } from 'node:crypto';

export const SECRET_BYTES = 32;

const SESSION_MILLISECONDS = 60 * 60_000;
const CIPHER = 'aes-256-gcm';
const NONCE_BYTES = 12;
const HASH_BYTES = 32;
const TIME_BYTES = 6;
const TAG_OFFSET = NONCE_BYTES + HASH_BYTES + TIME_BYTES;
const KEY = /^[\w-]{88}$/;

export class SessionKeys {
  constructor(private readonly secret: Buffer) {}

  issue(tokenHash: string): string {
    const content = Buffer.alloc(HASH_BYTES + TIME_BYTES);
    content.write(tokenHash, 'hex');
    content.writeUIntBE(Date.now() + SESSION_MILLISECONDS, HASH_BYTES, TIME_BYTES);
    const nonce = randomBytes(NONCE_BYTES);
    const cipher = createCipheriv(CIPHER, this.secret, nonce);
    return Buffer.concat([nonce, cipher.update(content), cipher.final(), cipher.getAuthTag()]).toString('base64url');
  }

  /** Undefined unless the text is the key of a session that has not ended. */
  tokenHashIn(key: string): string | undefined {
    const content = KEY.test(key) ? this.unseal(Buffer.from(key, 'base64url')) : undefined;
    if (!content || content.readUIntBE(HASH_BYTES, TIME_BYTES) <= Date.now()) return undefined;
    return content.toString('hex', 0, HASH_BYTES);
  }

  private unseal(bytes: Buffer): Buffer | undefined {
    const decipher = createDecipheriv(CIPHER, this.secret, bytes.subarray(0, NONCE_BYTES));
    decipher.setAuthTag(bytes.subarray(TAG_OFFSET));
    try {
      return Buffer.concat([decipher.update(bytes.subarray(NONCE_BYTES, TAG_OFFSET)), decipher.final()]);
    } catch {
      return undefined;
    }
  }
}
