/** Opens the logs that one file holds: itself, or the members of an archive. */

import { type Detection, detect } from '../../formats/detect.js';
import { TIME_RANGE } from '../../time/event-range.js';
import { isPacked, unpack } from '../archives/unpack.js';
import { binaryReason, binaryReasonOfWhole } from '../decode/binary.js';
import type { Content } from '../decode/content.js';
import { decodingOf } from '../decode/decoding.js';
import type { OpenFile, SourceBytes } from '../decode/log-bytes.js';
import { CHUNK_BYTES, chunksOf, decoded, FileBytes, readAt, StreamBytes } from '../decode/log-bytes.js';
import type { Notice } from '../options.js';
import type { Settings } from '../settings.js';
import { SAMPLE_BYTES } from './source-reader.js';

export interface OpenSource {
  readonly name: string;
  /** Microseconds. */
  readonly modified: number;
  readonly bytes: SourceBytes;
  /** Whether it is the file itself, with no archive or compression around it. */
  readonly isPlain: boolean;
}

export interface SourceFile extends OpenFile {
  readonly path: string;
  readonly modifiedMilliseconds: number;
  encodingOf(name: string): string | undefined;
  notify(notice: Notice): void;
  /** Told how far into the file the reading of an archive has come. */
  onRead?(position: number): void;
}

const SNIFF_BYTES = 4096;
/** Milliseconds, up to the last second of 2199. */
const [EARLIEST, LATEST] = [TIME_RANGE[0] * 1000, (TIME_RANGE[1] - 1) * 1000];

export async function* sourcesInFile(file: SourceFile): AsyncGenerator<OpenSource> {
  const { path: name, modifiedMilliseconds } = file;
  const head = readAt(file, 0, Buffer.allocUnsafe(SNIFF_BYTES));
  if (!isPacked(head)) {
    const encoding = file.encodingOf(name);
    const { convert, markBytes } = decodingOf(head, encoding);
    const open = (): AsyncIterable<Buffer> => decoded(chunksOf(file), encoding);
    const bytes = convert ? new StreamBytes(open(), open) : new FileBytes(file, markBytes);
    yield { name, modified: microsOf(modifiedMilliseconds), bytes, isPlain: true };
    return;
  }

  const unpacked = (chunks: AsyncIterable<Buffer>, notify: SourceFile['notify']): AsyncIterable<Content> =>
    unpack({ name, modifiedMilliseconds, chunks, file }, notify);
  let count = 0;
  for await (const source of unpacked(reporting(file), file.notify)) {
    const number = count++;
    const encoding = file.encodingOf(source.name);
    async function* again(): AsyncGenerator<Buffer> {
      let passed = 0;
      for await (const other of unpacked(chunksOf(file), () => {}))
        if (passed++ === number) return yield* decoded(other.chunks, encoding);
    }
    const bytes = new StreamBytes(decoded(source.chunks, encoding), again);
    try {
      yield { name: source.name, modified: microsOf(source.modifiedMilliseconds), bytes, isPlain: false };
    } finally {
      await bytes.close();
    }
  }
}

/** An archive may give a member any time, even one that no date can show, and events take it if they have none. */
function microsOf(modifiedMilliseconds: number): number {
  return Math.round(Math.min(Math.max(modifiedMilliseconds, EARLIEST), LATEST)) * 1000;
}

async function* reporting(file: SourceFile): AsyncGenerator<Buffer> {
  let position = 0;
  for await (const chunk of chunksOf(file)) {
    position += chunk.length;
    file.onRead?.(position);
    yield chunk;
  }
}

/** Why this is no log, if it is not. One that starts with binary is judged by its end too. */
export async function whyBinary(bytes: SourceBytes, head: Buffer): Promise<string | undefined> {
  if (head.length < SAMPLE_BYTES) return binaryReason(head);
  return binaryReasonOfWhole(head, async () => {
    // Reading on is cheaper than unpacking an archive again for each binary member.
    if (!bytes.isRandomAccess) while ((await bytes.read(CHUNK_BYTES)).length > 0);
    return bytes.probes(false);
  });
}

/** Looks through the rest of the log too, and reads it all again if nothing less settles the order of its dates. */
export async function detectSource(
  source: Pick<OpenSource, 'name' | 'modified'> & { bytes?: SourceBytes },
  head: Buffer,
  settings: Settings,
): Promise<Detection> {
  const { name, modified, bytes } = source;
  const input = { ...settings, name, modified, head };
  const first = detect({ ...input, probes: (await bytes?.probes(false)) ?? [] });
  const mayLearnMore = first.isOrderGuessed && first.isConclusive && bytes && !bytes.isRandomAccess;
  return mayLearnMore ? detect({ ...input, probes: await bytes.probes(true) }) : first;
}
