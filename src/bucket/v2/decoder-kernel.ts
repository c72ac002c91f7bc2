/** Lends out instances of the WASM module that decodes blocks. Each holds one open block, so addresses in it stay valid. */

import { WasmModule } from '../../base/wasm.js';
import { KERNEL_BASE64 } from './decoder-binary.js';

type Global = { readonly value: number };

/** Each export is described where it is defined, in `kernel/`. Its input must have had its checksum verified. */
export interface DecoderExports {
  readonly SET: Global;
  readonly PICKS: Global;
  readonly FIRSTS: Global;
  readonly WEIGHTS: Global;
  reset(): void;
  allocate(bytes: number): number;
  freeFrom(address: number): void;

  readFloats(stream: number, count: number): number;
  readNumbers(stream: number, count: number): number;
  readIds(stream: number, count: number): number;
  evenIds(count: number, step: number): number;

  openBlock(rows: number, skeletons: number, count: number, columns: number): void;
  setSkeletonIds(ids: number): void;
  setIds(column: number, ids: number): void;
  setText(column: number, text: number, offsets: number): void;
  setTyped(column: number, type: number, pattern: number, numbers: number, fineDigits: number): void;
  rowIds(column: number): number;
  wallTimes(ids: number, times: number, zones: number): number;
  findOffsets(column: number, offset: number, from: number, to: number, lines: number): number;

  printColumn(column: number, values: number): void;
  textOf(column: number): number;
  offsetsOf(column: number): number;
  watchColumn(column: number, values: number): number;
  markValues(set: number): void;
  rebuild(set: number, text: number, offsets: number): void;

  findInValues(
    column: number,
    from: number,
    to: number,
    needle: number,
    length: number,
    flags: number,
    size: number,
  ): number;
  nextUnicodeValue(column: number, from: number, to: number): number;

  pickRows(ids: number, picks: number): void;
  noIds(): number;
  narrowIds(numbers: number): number;
  startGroups(): void;
  splitGroups(ids: number, size: number): void;
  endGroups(ids: number, firstId: number): number;
}

export type DecoderKernel = WasmModule<DecoderExports>;

const idle: DecoderKernel[] = [];

export function borrowKernel(): DecoderKernel {
  const kernel = idle.pop() ?? new WasmModule<DecoderExports>(KERNEL_BASE64);
  kernel.exports.reset();
  return kernel;
}

export function returnKernel(kernel: DecoderKernel): void {
  idle.push(kernel);
}
