/** Finds the next envelope after one whose JSON is broken. */

/** A broken envelope can make the scanner read to the end of the body, so the reading that is thrown away is bounded. */
const WASTE_PER_BYTE = 64;
const MIN_WASTE_BYTES = 1024 * 1024;
const MAX_WASTE_BYTES = 128 * 1024 * 1024;
/** Throwing an error takes about as long as reading this much. */
const FAILURE_BYTES = 1000;

export class Resync {
  private readonly text: string;
  private readonly opening: RegExp;
  private wasteLeft: number;

  /** `keys` are the members that an envelope can start with. */
  constructor(body: Buffer, keys: readonly string[]) {
    this.text = body.toString('latin1');
    this.opening = new RegExp(`\\{\\s*"(?:${keys.join('|')})"\\s*:`, 'g');
    this.wasteLeft = Math.min(MIN_WASTE_BYTES + body.length * WASTE_PER_BYTE, MAX_WASTE_BYTES);
  }

  /** Where the next envelope starts, or else the body's end. The broken one starts at `start`. */
  after(start: number, readUpTo: number): number {
    const { text, opening } = this;
    this.wasteLeft -= Math.max(readUpTo - start, FAILURE_BYTES);
    if (this.wasteLeft < 0) return text.length;
    let openArrays = 0;
    let from = start;
    opening.lastIndex = start + 1;
    for (let match = opening.exec(text); match; match = opening.exec(text)) {
      const before = text.slice(from, match.index);
      from = match.index;
      for (const character of before) openArrays += character === '[' ? 1 : character === ']' ? -1 : 0;
      const last = before.trimEnd().at(-1);
      // An object that is a value within the broken envelope must not pass for an envelope of its own.
      const isValue = last === ':' || last === '[' || (last === ',' && openArrays > 0);
      if (!isValue || before.endsWith('\n')) return match.index;
    }
    return text.length;
  }
}
