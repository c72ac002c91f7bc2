import { LAYOUTS } from '../../src/bucket/layouts.js';

/** Every intact slice in a file, of any layout, whether the file is a journal or a tar that holds some. */
export const slicesIn = (bytes) =>
  LAYOUTS.flatMap((layout) => [...layout.intactSlices(bytes)].map(({ slice }) => slice));

export const journalText = (bytes) => Buffer.concat(slicesIn(bytes).map(({ text }) => text)).toString();
