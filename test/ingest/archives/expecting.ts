import { expect } from 'vitest';
import { read } from './reading.js';

/** Checks the texts, their order and every notice, from a file and from a pipe. */
export async function expectRead(bytes, texts, ...notices) {
  for (const options of [{ asFile: true }, { chunkBytes: 97 }]) {
    const result = await read(bytes, options);
    expect(result.notices).toEqual(notices.map((notice) => expect.stringMatching(notice)));
    expect(Object.entries(result.texts)).toEqual(Object.entries(texts));
  }
}
