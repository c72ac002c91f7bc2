/**
 * The part of the queue that has been moved to S3, because NATS was too full to take the commits that would empty it.
 *
 *   PREFIX/queue.spill/PARTITION/FIRST-LAST   the messages with those sequence numbers
 *   PREFIX/queue.spill/blobs/CHUNK            a chunk of a batch's blob
 *
 * Invariant: an object is written before NATS's copy is removed, and stays until its messages have been committed. So a
 * reader that meets a gap in a partition, or misses a chunk, finds here whatever it still needs.
 */

import { deserialize, serialize } from 'node:v8';
import { clientFor } from '../../store/tiers/s3/s3-client.js';
import { blobInfo } from '../nats/blobs.js';
import type { SpillReader, StoredMessage } from './queue.js';

/** No index can have this name. */
const FOLDER = 'queue.spill';
const BLOBS = 'blobs';
/** Sequences are padded to this, so that S3 lists them in order. */
const DIGITS = 16;

export class Spill implements SpillReader {
  readonly url: string;

  constructor(remote: string) {
    this.url = `${remote}/${FOLDER}`;
  }

  putMessages(partition: number, messages: readonly StoredMessage[]): Promise<void> {
    const ends = [messages[0], messages[messages.length - 1]];
    const name = ends.map(({ position }) => String(position.sequence).padStart(DIGITS, '0')).join('-');
    return clientFor(this.url).put(`${this.url}/${partition}/${name}`, serialize(messages));
  }

  async *objects(partition: number): AsyncGenerator<{ name: string; messages: StoredMessage[] }> {
    const client = clientFor(this.url);
    for await (const key of client.list(`${this.url}/${partition}`)) {
      const name = `${partition}/${key}`;
      const bytes = await client.get(`${this.url}/${name}`);
      if (bytes?.length) yield { name, messages: deserialize(bytes) };
    }
  }

  async isEmpty(): Promise<boolean> {
    for await (const _name of clientFor(this.url).list(this.url, 1)) return false;
    return true;
  }

  async remove(name: string): Promise<void> {
    await clientFor(this.url).delete(`${this.url}/${name}`);
  }

  putChunk(chunk: string, data: Uint8Array): Promise<void> {
    return clientFor(this.url).put(`${this.url}/${BLOBS}/${chunk}`, Buffer.from(data));
  }

  getChunk(chunk: string): Promise<Buffer | undefined> {
    return clientFor(this.url).get(`${this.url}/${BLOBS}/${chunk}`);
  }

  /** Removes nothing while any message is spilled, since that may be older than those in NATS, and need its chunks. */
  async removeChunksBefore(milliseconds: number): Promise<void> {
    const names: string[] = [];
    for await (const name of clientFor(this.url).list(this.url)) names.push(name);
    if (names.some((name) => /^\d+\/./.test(name))) return;
    for (const name of names) if (blobInfo(name.slice(BLOBS.length + 1)).madeAt < milliseconds) await this.remove(name);
  }
}
