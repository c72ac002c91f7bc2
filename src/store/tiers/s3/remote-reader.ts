/** Reads ranges of a bucket's files from S3, through a cache if it is given one. The callers verify what it gives. */

import { type BucketFile, MissingFile, type RangeReader, type RemoteTraffic } from '../../../bucket/files.js';
import { type BlockCache, CACHE_BLOCK_BYTES } from './block-cache.js';
import { clientFor } from './s3-client.js';

export class RemoteReader implements RangeReader {
  bytesRead = 0;
  readonly traffic: RemoteTraffic = { requests: 0, bytes: 0 };
  /** The blocks being fetched, since concurrent reads often want the same one. */
  private readonly fetching = new Map<string, Promise<Buffer>>();

  constructor(
    private readonly url: string,
    private readonly cache?: BlockCache,
  ) {}

  async read(file: BucketFile, position: number, length: number, isAfresh = false): Promise<Buffer> {
    if (length === 0) return Buffer.alloc(0);
    const bytes = await (this.cache
      ? this.readBlocks(this.cache, file, position, position + length, isAfresh)
      : this.fetch(file, position, position + length));
    this.bytesRead += bytes.length;
    return bytes;
  }

  pathOf({ name }: BucketFile): string {
    return `${this.url}/${name}`;
  }

  /** The blocks that are fetched again replace those in the cache. */
  reread(file: BucketFile, position: number, length: number): Promise<Buffer> {
    return this.read(file, position, length, true);
  }

  close(): void {}

  private async readBlocks(
    cache: BlockCache,
    file: BucketFile,
    start: number,
    end: number,
    isAfresh: boolean,
  ): Promise<Buffer> {
    const first = Math.floor(start / CACHE_BLOCK_BYTES);
    const count = Math.ceil(end / CACHE_BLOCK_BYTES) - first;
    const keys = Array.from({ length: count }, (_, i) => `${this.pathOf(file)} ${first + i} ${CACHE_BLOCK_BYTES}`);
    const blocks = keys.map((key) => (isAfresh ? undefined : (this.fetching.get(key) ?? cache.get(key))));
    // Each run of missing blocks is one request.
    for (let from = blocks.indexOf(undefined); from >= 0; from = blocks.indexOf(undefined, from)) {
      let to = from;
      while (to < blocks.length && !blocks[to]) to++;
      const run = this.fetch(file, (first + from) * CACHE_BLOCK_BYTES, (first + to) * CACHE_BLOCK_BYTES);
      for (let i = from; i < to; i++) blocks[i] = this.keep(cache, keys[i], run, (i - from) * CACHE_BLOCK_BYTES);
    }
    const bytes = Buffer.concat((await Promise.all(blocks)) as Buffer[]);
    return bytes.subarray(start - first * CACHE_BLOCK_BYTES, end - first * CACHE_BLOCK_BYTES);
  }

  private keep(cache: BlockCache, key: string, run: Promise<Buffer>, at: number): Promise<Buffer> {
    const kept = run.then(async (bytes) => {
      const block = bytes.subarray(at, at + CACHE_BLOCK_BYTES);
      if (block.length > 0) await cache.put(key, block);
      return block;
    });
    const ended = kept.finally(() => this.fetching.delete(key));
    this.fetching.set(key, ended);
    return ended;
  }

  private async fetch(file: BucketFile, start: number, end: number): Promise<Buffer> {
    const bytes = await clientFor(this.url).get(this.pathOf(file), { start, end }, this.traffic);
    if (!bytes) throw new MissingFile(this, file);
    return bytes;
  }
}
