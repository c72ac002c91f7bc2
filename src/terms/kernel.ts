/** Hashes a key for a Bloom filter's probe, with the same WASM code that hashes it when the filter is built. */

import { WasmModule } from '../base/wasm.js';
import { KERNEL_BASE64 } from './hash-binary.js';

export interface Hash {
  readonly low: number;
  readonly high: number;
}

const kernel = new WasmModule<{ keyBuffer(bytes: number): number; hashKey(length: number): void }>(KERNEL_BASE64);

export function hashKey(key: Uint8Array): Hash {
  const at = kernel.exports.keyBuffer(key.length);
  const { memory } = kernel;
  memory.set(key, at);
  kernel.exports.hashKey(key.length);
  return { low: memory.readUInt32LE(at), high: memory.readUInt32LE(at + 4) };
}
