/**
 * The bytes of a catalog: two header slots, then commit records.
 *
 *   slot     u32 checksum, f64 the first record's commit number, f64 how many bytes of the file are synced
 *   record   u32 checksum of the rest, u32 size of the change, u32 size of the checkpoints, then both, as JSON
 *
 * After a commit is synced, the two slots are written alternately. That distinguishes a torn write from damage: a bad
 * record past the synced length was never acknowledged, and a bad record before it is lost data.
 */

import { crc32 } from 'node:zlib';
import { ByteWriter } from '../../base/bytes.js';

const SLOT_BYTES = 20;
export const HEADER_BYTES = 2 * SLOT_BYTES;
const RECORD_HEADER_BYTES = 12;

export interface Header {
  readonly firstCommit: number;
  readonly syncedBytes: number;
}

export interface CommitRecord {
  readonly change: Buffer;
  readonly checkpoints: Buffer;
  readonly bytes: number;
}

function withChecksum(write: (out: ByteWriter) => void): Buffer {
  const out = new ByteWriter();
  out.u32(0);
  write(out);
  out.bytes.writeUInt32LE(crc32(out.view().subarray(4)), 0);
  return out.view();
}

function isIntact(bytes: Buffer): boolean {
  return bytes.readUInt32LE(0) === crc32(bytes.subarray(4));
}

export function encodeSlot({ firstCommit, syncedBytes }: Header): Buffer {
  return withChecksum((out) => {
    out.f64(firstCommit);
    out.f64(syncedBytes);
  });
}

export function slotPosition(commit: number): number {
  return (commit % 2) * SLOT_BYTES;
}

export function areSlotsIntact(bytes: Buffer): boolean {
  return bytes.length >= HEADER_BYTES && [0, SLOT_BYTES].every((at) => isIntact(bytes.subarray(at, at + SLOT_BYTES)));
}

/** The later of the intact slots. */
export function decodeHeader(bytes: Buffer): Header | undefined {
  if (bytes.length < HEADER_BYTES) return undefined;
  return [bytes.subarray(0, SLOT_BYTES), bytes.subarray(SLOT_BYTES, HEADER_BYTES)]
    .filter(isIntact)
    .map((slot) => ({ firstCommit: slot.readDoubleLE(4), syncedBytes: slot.readDoubleLE(12) }))
    .sort((a, b) => b.syncedBytes - a.syncedBytes)[0];
}

export function encodeRecord(change: object, checkpoints: object): Buffer {
  const parts = [change, checkpoints].map((part) => Buffer.from(JSON.stringify(part)));
  return withChecksum((out) => {
    for (const part of parts) out.u32(part.length);
    for (const part of parts) out.append(part);
  });
}

/** The record at `start`, if one is there whole. */
export function decodeRecord(bytes: Buffer, start: number): CommitRecord | undefined {
  const changeAt = start + RECORD_HEADER_BYTES;
  if (changeAt > bytes.length) return undefined;
  const checkpointsAt = changeAt + bytes.readUInt32LE(start + 4);
  const end = checkpointsAt + bytes.readUInt32LE(start + 8);
  if (checkpointsAt === changeAt || end > bytes.length || !isIntact(bytes.subarray(start, end))) return undefined;
  return {
    change: bytes.subarray(changeAt, checkpointsAt),
    checkpoints: bytes.subarray(checkpointsAt, end),
    bytes: end - start,
  };
}
