/**
 * Streams the files inside a packed file, removing archives and compression layer by layer. A format is recognised by
 * its bytes, never by a file name.
 *
 * Invariant: whatever is not read has a notice, and one error has one notice, however many layers it cuts short.
 */

import type { OpenFile } from '../decode/source-bytes.js';
import type { UnpackedSource } from '../decode/unpacked-source.js';
import type { Notice } from '../options.js';
import { errorNotice } from '../read/file-errors.js';
import { bzip2 } from './bzip2.js';
import { HarmlessTrailer, LimitError, TruncatedError, UnpackError } from './errors.js';
import { type Archive, type PackingFormat, startsWith } from './format.js';
import { gzip } from './gzip.js';
import { Input } from './input.js';
import { Budget, MAX_DEPTH } from './limits.js';
import { tar } from './tar.js';
import { xz } from './xz.js';
import { zip } from './zip.js';
import { zstd } from './zstd.js';

export interface Packed {
  readonly name: string;
  readonly modifiedMilliseconds: number;
  readonly chunks: AsyncIterable<Buffer>;
  /** The same bytes as `chunks`, if they are seekable. */
  readonly file?: OpenFile;
}

/** tar is first, since it starts with a member's name, which could spell another format's magic. */
const FORMATS: readonly PackingFormat[] = [tar, gzip, zip, zstd, bzip2, xz];
const HEAD_BYTES = 512;
const APPLE_DOUBLE_MAGIC = '\x00\x05\x16\x07';

export function isPacked(head: Buffer): boolean {
  return FORMATS.some((format) => format.matches(head));
}

export function unpack(packed: Packed, notify: (notice: Notice) => void): AsyncGenerator<UnpackedSource> {
  return new Unpacker(packed, notify).contents();
}

interface Layer {
  readonly name: string;
  readonly modifiedMilliseconds: number;
  readonly input: Input;
  readonly depth: number;
  readonly decompressedFrom?: Layer;
  /** Whether truncation has been reported. A member and its archive both detect it, and only one should report it. */
  isTruncationReported?: boolean;
}

class Unpacker {
  private readonly budget = new Budget();
  private isOverLimit = false;
  /** Set if reading the file itself has failed. Any other error inside a member affects only that member. */
  private hasSourceFailed = false;

  constructor(
    private readonly packed: Packed,
    private readonly notify: (notice: Notice) => void,
  ) {}

  contents(): AsyncGenerator<UnpackedSource> {
    const { name, modifiedMilliseconds, file } = this.packed;
    this.budget.packedBytes = file?.size ?? 0;
    const input = new Input(this.counted(), { mayWait: !file });
    return this.open({ name, modifiedMilliseconds, input, depth: 0 }, file);
  }

  private async *counted(): AsyncGenerator<Buffer> {
    try {
      for await (const chunk of this.packed.chunks) {
        if (!this.packed.file) this.budget.packedBytes += chunk.length;
        yield chunk;
      }
    } catch (error) {
      this.hasSourceFailed = true;
      throw error;
    }
  }

  private async *open(layer: Layer, file?: OpenFile): AsyncGenerator<UnpackedSource> {
    const { name, input } = layer;
    try {
      const head = await input.peek(HEAD_BYTES);
      const format = FORMATS.find((candidate) => candidate.matches(head));
      if (!format) {
        // macOS adds an AppleDouble file (`._name`) for each file that has extended attributes.
        if (!(startsWith(head, APPLE_DOUBLE_MAGIC) && /\/\._[^/]*$/.test(name))) yield contentOf(layer);
      } else if (layer.depth === MAX_DEPTH) {
        const message = `Not read: it is packed more than ${MAX_DEPTH} layers deep; unpack it and ingest the result.`;
        this.notify({ level: 'problem', name, message });
      } else if ('members' in format) {
        yield* this.openMembers(format, layer, file);
      } else {
        const chunks = this.budget.metered(format.decompress(input, this.budget));
        yield* this.open({ ...this.inside(layer, layer, chunks), decompressedFrom: layer });
      }
    } finally {
      await input.close();
    }
  }

  private async *openMembers(format: Archive, archive: Layer, file?: OpenFile): AsyncGenerator<UnpackedSource> {
    try {
      for await (const member of format.members(archive.input, this.budget, file)) {
        this.budget.countMember(format.openingBytes);
        const name = `${archive.name}!/${member.path.replace(/^(?:\.?\/)+/, '')}`;
        if ('chunks' in member) {
          const modifiedMilliseconds = member.modifiedMilliseconds || archive.modifiedMilliseconds;
          try {
            yield* this.open(this.inside(archive, { name, modifiedMilliseconds }, member.chunks));
          } catch (error) {
            if (error instanceof UnpackError || this.hasSourceFailed) throw error;
            this.notify(errorNotice(name, error));
          }
        } else if (member.notice) this.notify({ ...member.notice, name });
        if (this.isOverLimit) return;
      }
    } catch (error) {
      if (!(error instanceof UnpackError)) throw error;
      this.report(error, archive.name, archive);
    }
  }

  private inside(
    outer: Layer,
    about: Omit<UnpackedSource, 'chunks' | 'isCutShort'>,
    chunks: AsyncIterable<Buffer>,
  ): Layer {
    const { name, modifiedMilliseconds } = about;
    const onError = (error: UnpackError): void => this.report(error, name, outer);
    const input = new Input(chunks, { mayWait: outer.input.mayWait, onError });
    return { name, modifiedMilliseconds, input, depth: outer.depth + 1 };
  }

  /** `source` is the layer whose bytes were being decoded. */
  private report(error: UnpackError, name: string, source: Layer): void {
    if (this.isOverLimit) return;
    if (error instanceof LimitError) {
      this.isOverLimit = true;
      this.notify({ level: 'problem', name: this.packed.name, message: error.message });
      return;
    }
    if (error instanceof TruncatedError) {
      if (source.input.isDamaged || source.isTruncationReported) return;
      source.isTruncationReported = true;
    }
    this.notify({ level: error instanceof HarmlessTrailer ? 'note' : 'problem', name, message: error.message });
  }
}

function contentOf(layer: Layer): UnpackedSource {
  return {
    name: layer.name,
    modifiedMilliseconds: layer.modifiedMilliseconds,
    chunks: layer.input,
    get isCutShort() {
      return isDamaged(layer);
    },
  };
}

function isDamaged({ input, decompressedFrom }: Layer): boolean {
  return input.isDamaged || (decompressedFrom !== undefined && isDamaged(decompressedFrom));
}
