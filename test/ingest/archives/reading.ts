/** Runs `unpack` over bytes as a file or a pipe would give them. */

import { closeSync, mkdtempSync, openSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { unpack } from '../../../src/ingest/archives/unpack.js';

export async function* inChunks(bytes, size = 65_536) {
  for (let at = 0; at < bytes.length; at += size) yield Buffer.from(bytes.subarray(at, at + size));
}

export async function textOf(chunks) {
  let text = '';
  for await (const chunk of chunks) {
    text += chunk.toString('latin1');
    // Chunks are the reader's to change.
    chunk.fill(0);
  }
  return text;
}

export async function lengthOf(chunks) {
  let length = 0;
  for await (const chunk of chunks) length += chunk.length;
  return length;
}

/** Each notice is one string: its level, name and message. */
export async function read(bytes, { asFile = false, chunkBytes = 65_536, take = textOf } = {}) {
  const folder = asFile ? mkdtempSync(`${tmpdir()}/logidx-archive-`) : undefined;
  if (folder) writeFileSync(`${folder}/a`, bytes);
  const file = folder ? { descriptor: openSync(`${folder}/a`, 'r'), size: bytes.length } : undefined;
  const result = { texts: {}, times: {}, cut: [], notices: [] };
  const packed = { name: 'a', modifiedMilliseconds: 7, chunks: inChunks(bytes, chunkBytes), file };
  const notify = ({ level, name, message }) => result.notices.push(`${level} ${name}: ${message}`);
  try {
    for await (const content of unpack(packed, notify)) {
      result.texts[content.name] = await take(content.chunks);
      result.times[content.name] = content.modifiedMilliseconds;
      if (content.isCutShort) result.cut.push(content.name);
    }
    return result;
  } finally {
    if (file) closeSync(file.descriptor);
    if (folder) rmSync(folder, { recursive: true });
  }
}
