/**
 * xz, through the WebAssembly build of XZ Embedded in xz-decompress. The module is called directly, because that
 * package's stream class drops the text before an error, and holds a lock on which a nested xz would deadlock.
 */

import { requirePackage } from '../../base/package.js';
import { badChecksum, corrupt, cutShort, trailingBytes, type UnpackError, unsupported } from './errors.js';
import { type Compression, startsWith } from './format.js';
import { decodeWithSha256, hasSha256, STREAM_HEADER_BYTES, XZ_MAGIC } from './xz-sha256.js';

interface Module {
  readonly memory: { readonly buffer: ArrayBuffer };
  create_context(): number;
  /** A length of 0 marks the end of the input. */
  supply_input(context: number, length: number): void;
  get_next_output(context: number): number;
}

interface Library {
  readonly XzReadableStream: { _getModuleInstance(): Promise<void>; readonly _moduleInstance: { exports: Module } };
}

/** The 32-bit words at the start of a context. */
const WORD = { bufferBytes: 0, input: 1, inputTaken: 2, output: 4, outputLength: 5 };
const RESULT = { ok: 0, end: 1, noMemory: 3, overLimit: 4, notXz: 5, unknownOptions: 6, badData: 7 };

export const xz: Compression = {
  matches: (head) => startsWith(head, XZ_MAGIC),

  /** The module handles concatenated streams itself. */
  async *decompress(input) {
    const { XzReadableStream: loader } = requirePackage<Library>('xz-decompress');
    // Each call gets its own instance, so that the instance's memory is collected afterwards.
    await loader._getModuleInstance();
    const { memory, create_context, supply_input, get_next_output } = loader._moduleInstance.exports;
    const context = create_context();
    // Views are created on each use, because growing the memory detaches the old ones.
    const words = (): Uint32Array => new Uint32Array(memory.buffer, context);
    const bytes = (word: number, length: number): Uint8Array => new Uint8Array(memory.buffer, words()[word], length);
    const bufferBytes = words()[WORD.bufferBytes];

    function* decode(packed: Buffer): Generator<Buffer> {
      for (let at = 0; at < packed.length; at += bufferBytes) {
        const part = packed.subarray(at, at + bufferBytes);
        bytes(WORD.input, part.length).set(part);
        supply_input(context, part.length);
        for (let hasMore = true; hasMore; ) {
          const result = get_next_output(context);
          const chunk = Buffer.from(bytes(WORD.output, words()[WORD.outputLength]));
          words()[WORD.outputLength] = 0;
          hasMore = words()[WORD.inputTaken] < part.length || chunk.length === bufferBytes;
          yield chunk;
          if (result !== RESULT.ok) throw errorOf(result);
        }
      }
    }

    while (hasSha256(await input.peek(STREAM_HEADER_BYTES))) {
      if (!(yield* decodeWithSha256(input, decode))) throw badChecksum('xz');
      if (!(await input.skipZeros())) return;
    }
    for await (const chunk of input) yield* decode(chunk);
    supply_input(context, 0);
    // With no input left, the only bad data is zero padding that is not a multiple of four bytes.
    if (![RESULT.end, RESULT.badData].includes(get_next_output(context))) throw cutShort('xz');
  },
};

function errorOf(result: number): UnpackError {
  switch (result) {
    case RESULT.notXz:
      return trailingBytes('xz');
    case RESULT.noMemory:
    case RESULT.overLimit:
      return unsupported('an xz dictionary of more than 64 MiB', 'xz -d');
    case RESULT.unknownOptions:
      return unsupported('an xz filter other than LZMA2, or joined streams with different checks', 'xz -d');
    default:
      return corrupt('xz', 'a block is not valid or fails its checksum');
  }
}
