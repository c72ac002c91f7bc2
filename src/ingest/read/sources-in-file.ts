/** Opens the sources that one file holds: itself, or the members of an archive. */

import { type Detection, detect } from '../../formats/detect.js';
import { TIME_RANGE } from '../../time/event-range.js';
import { isPacked, unpack } from '../archives/unpack.js';
import { binaryReason, binaryReasonOfWhole } from '../decode/binary.js';
import { decodingOf } from '../decode/decoding.js';
import type { OpenFile, SourceBytes } from '../decode/source-bytes.js';
import { CHUNK_BYTES, chunksOf, decoded, FileBytes, readAt, StreamBytes } from '../decode/source-bytes.js';
import type { UnpackedSource } from '../decode/unpacked-source.js';
import type { Notice } from '../options.js';
import type { Settings } from '../settings.js';
import { SAMPLE_BYTES } from './source-reader.js';

export interface OpenSource {
  readonly name: string;
  /** When the source was last written, in microseconds. */
  readonly modified: number;
  readonly bytes: SourceBytes;
  /** Whether the source is the file itself, with no archive or compression around it. */
  readonly isPlain: boolean;
}

export interface SourceFile extends OpenFile {
  readonly path: string;
  readonly modifiedMilliseconds: number;
  encodingOf(name: string): string | undefined;
  notify(notice: Notice): void;
  /** Called with the offset in the file that the reading of an archive has reached. */
  onRead?(position: number): void;
}

const SNIFF_BYTES = 4096;
/** The range of modification times, in milliseconds, up to the last second of 2199. */
const [EARLIEST, LATEST] = [TIME_RANGE[0] * 1000, (TIME_RANGE[1] - 1) * 1000];

export async function* sourcesInFile(file: SourceFile): AsyncGenerator<OpenSource> {
  const { path: name, modifiedMilliseconds } = file;
  const head = readAt(file, 0, Buffer.allocUnsafe(SNIFF_BYTES));
  if (!isPacked(head)) {
    const encoding = file.encodingOf(name);
    const { convert, markBytes } = decodingOf(head, encoding);
    const open = (): AsyncIterable<Buffer> => decoded(chunksOf(file), encoding);
    const bytes = convert ? new StreamBytes(open(), open) : new FileBytes(file, markBytes);
    try {
      yield { name, modified: microsOf(modifiedMilliseconds), bytes, isPlain: true };
    } finally {
      await bytes.close();
    }
    return;
  }

  const unpacked = (chunks: AsyncIterable<Buffer>, notify: SourceFile['notify']): AsyncIterable<UnpackedSource> =>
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

/** Clamps the time, because an archive may record any number, and events with no timestamp take this time. */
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

/** The reason to skip a source as binary, if any. A source that starts with binary is judged by its end too. */
export async function whyBinary(bytes: SourceBytes, head: Buffer): Promise<string | undefined> {
  if (head.length < SAMPLE_BYTES) return binaryReason(head);
  return binaryReasonOfWhole(head, async () => {
    // Reading on is cheaper than unpacking an archive again for each binary member.
    if (!bytes.isRandomAccess) while ((await bytes.read(CHUNK_BYTES)).length > 0);
    return bytes.probes(false);
  });
}

/** Detects the format from the head and from probes. A stream is reread only to decide the order of day and month. */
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
