/**
 * Takes archives and compression off a file, layer by layer, as a stream. A format is known by its bytes, never by
 * a name.
 *
 * Invariant: whatever is not read has a notice, and one fault has one notice, however many layers it cuts short.
 */

import type { Content } from '../decode/content.js';
import type { OpenFile } from '../decode/log-bytes.js';
import type { Notice } from '../options.js';
import { faultOf } from '../read/file-errors.js';
import { bzip2 } from './bzip2.js';
import { Cut, Damage, Leftover, Refusal } from './damage.js';
import { type Archive, type Format, startsWith } from './format.js';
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
  /** The same bytes as `chunks`, if they can be read in any order. */
  readonly file?: OpenFile;
}

/** tar is first, since it starts with a member's name, which could spell another format's magic. */
const FORMATS: readonly Format[] = [tar, gzip, zip, zstd, bzip2, xz];
const HEAD_BYTES = 512;
const APPLE_DOUBLE_MAGIC = '\x00\x05\x16\x07';

export function isPacked(head: Buffer): boolean {
  return FORMATS.some((format) => format.matches(head));
}

export function unpack(packed: Packed, notify: (notice: Notice) => void): AsyncGenerator<Content> {
  return new Unpacking(packed, notify).contents();
}

interface Layer {
  readonly name: string;
  readonly modifiedMilliseconds: number;
  readonly input: Input;
  readonly depth: number;
  /** The layer that this one was decompressed from. */
  readonly compressed?: Layer;
  /** Whether a notice has said that its bytes end too soon, which a member and its archive both find. */
  isCutReported?: boolean;
}

class Unpacking {
  private readonly budget = new Budget();
  private isRefused = false;
  /** Any other error within a member is that member's alone. */
  private hasSourceFailed = false;

  constructor(
    private readonly packed: Packed,
    private readonly notify: (notice: Notice) => void,
  ) {}

  contents(): AsyncGenerator<Content> {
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

  private async *open(layer: Layer, file?: OpenFile): AsyncGenerator<Content> {
    const { name, input } = layer;
    try {
      const head = await input.peek(HEAD_BYTES);
      const format = FORMATS.find((candidate) => candidate.matches(head));
      if (!format) {
        // macOS adds one of these for each file that has extended attributes.
        if (!(startsWith(head, APPLE_DOUBLE_MAGIC) && /\/\._[^/]*$/.test(name))) yield contentOf(layer);
      } else if (layer.depth === MAX_DEPTH) {
        const message = `Not read: it is packed more than ${MAX_DEPTH} layers deep; unpack it and ingest the result.`;
        this.notify({ level: 'problem', name, message });
      } else if ('members' in format) {
        yield* this.openMembers(format, layer, file);
      } else {
        const chunks = this.budget.metered(format.decompress(input, this.budget));
        yield* this.open({ ...this.inside(layer, layer, chunks), compressed: layer });
      }
    } finally {
      await input.close();
    }
  }

  private async *openMembers(format: Archive, archive: Layer, file?: OpenFile): AsyncGenerator<Content> {
    try {
      for await (const member of format.members(archive.input, this.budget, file)) {
        this.budget.countMember(format.openingBytes);
        const name = `${archive.name}!/${member.path.replace(/^(?:\.?\/)+/, '')}`;
        if ('chunks' in member) {
          const modifiedMilliseconds = member.modifiedMilliseconds || archive.modifiedMilliseconds;
          try {
            yield* this.open(this.inside(archive, { name, modifiedMilliseconds }, member.chunks));
          } catch (error) {
            if (error instanceof Damage || this.hasSourceFailed) throw error;
            this.notify(faultOf(name, error));
          }
        } else if (member.notice) this.notify({ ...member.notice, name });
        if (this.isRefused) return;
      }
    } catch (error) {
      if (!(error instanceof Damage)) throw error;
      this.report(error, archive.name, archive);
    }
  }

  private inside(outer: Layer, about: Omit<Content, 'chunks' | 'isCutShort'>, chunks: AsyncIterable<Buffer>): Layer {
    const { name, modifiedMilliseconds } = about;
    const onDamage = (damage: Damage): void => this.report(damage, name, outer);
    const input = new Input(chunks, { mayWait: outer.input.mayWait, onDamage });
    return { name, modifiedMilliseconds, input, depth: outer.depth + 1 };
  }

  /** `source` is the layer whose bytes were being decoded. */
  private report(damage: Damage, name: string, source: Layer): void {
    if (this.isRefused) return;
    if (damage instanceof Refusal) {
      this.isRefused = true;
      this.notify({ level: 'problem', name: this.packed.name, message: damage.message });
      return;
    }
    if (damage instanceof Cut) {
      if (source.input.isDamaged || source.isCutReported) return;
      source.isCutReported = true;
    }
    this.notify({ level: damage instanceof Leftover ? 'note' : 'problem', name, message: damage.message });
  }
}

function contentOf(layer: Layer): Content {
  return {
    name: layer.name,
    modifiedMilliseconds: layer.modifiedMilliseconds,
    chunks: layer.input,
    get isCutShort() {
      return isDamaged(layer);
    },
  };
}

function isDamaged({ input, compressed }: Layer): boolean {
  return input.isDamaged || (compressed !== undefined && isDamaged(compressed));
}
