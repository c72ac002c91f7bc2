/** Deflates text in WASM. Each thread has one module, and reuses its memory. */

import { copyShared } from '../../base/bytes.js';
import { WasmModule } from '../../base/wasm.js';
import { KERNEL_BASE64 } from './deflate-binary.js';

const kernel = new WasmModule<{
  deflateInput(bytes: number): number;
  deflate(bytes: number): number;
  deflateOutput(): number;
}>(KERNEL_BASE64);

/** Gives raw deflate data that ends with a full flush, and is valid until the next call. The text must not be empty. */
export function deflate(text: Uint8Array): Buffer {
  const { exports } = kernel;
  const input = exports.deflateInput(text.length);
  copyShared(text, kernel.memory, input);
  const bytes = exports.deflate(text.length);
  return Buffer.from(kernel.memory.buffer, exports.deflateOutput(), bytes);
}
