/**
 * Finds which of many wildcard patterns may occur in a text, in one pass over it. Case counts.
 *
 * Each pattern is keyed by an anchor, a piece of text that it cannot match without. An Aho-Corasick automaton finds
 * the anchors, and the caller tests their patterns in full.
 */

/** An anchor is cut where it differs from all others, to keep the automaton small, but no shorter than this. */
const MIN_ANCHOR_LENGTH = 8;
const ROOT = 0;
const NONE = -1;

export class PatternIndex {
  /** For each state: its parent, the character that leads to it, and the longest state that is a suffix of it. */
  private readonly parents: Int32Array;
  private readonly characters: Uint16Array;
  private readonly fallbacks: Int32Array;
  /** The states but the root, by parent and character, with open addressing. */
  private readonly slots: Int32Array;
  /** The patterns whose anchors end at a state, as linked lists. Each runs on into that of the state's fallback. */
  private readonly firstPatterns: Int32Array;
  private readonly nextPatterns: Int32Array;
  /** The number of the last text in which each pattern was tried. */
  private readonly triedIn: Float64Array;
  private texts = 0;
  private states = 1;

  constructor(patterns: readonly string[]) {
    const { anchors, states } = shortened(rarestParts(patterns));
    this.parents = new Int32Array(states);
    this.characters = new Uint16Array(states);
    this.fallbacks = new Int32Array(states);
    this.slots = new Int32Array(2 ** Math.ceil(Math.log2(states * 3)));
    this.firstPatterns = new Int32Array(states).fill(NONE);
    this.nextPatterns = new Int32Array(patterns.length);
    this.triedIn = new Float64Array(patterns.length);

    // One level at a time, since a state's fallback is on an earlier level.
    const reached = new Int32Array(patterns.length);
    for (let level = 0, left = [...patterns.keys()]; left.length > 0; level++) {
      for (const number of left) {
        if (anchors[number].length > level) continue;
        this.nextPatterns[number] = this.firstPatterns[reached[number]];
        this.firstPatterns[reached[number]] = number;
      }
      left = left.filter((number) => anchors[number].length > level);
      for (const number of left) reached[number] = this.addState(reached[number], anchors[number].charCodeAt(level));
    }
  }

  /** Tests, once each and by its number, every pattern that may occur. It stops at the first that passes. */
  some(text: string, test: (number: number) => boolean): boolean {
    const { firstPatterns, nextPatterns, triedIn } = this;
    const current = ++this.texts;
    for (let at = 0, state = ROOT; ; state = this.step(state, text.charCodeAt(at++))) {
      for (let next = firstPatterns[state]; next !== NONE && triedIn[next] !== current; next = nextPatterns[next]) {
        triedIn[next] = current;
        if (test(next)) return true;
      }
      if (at === text.length) return false;
    }
  }

  private addState(parent: number, character: number): number {
    const slot = this.slotOf(parent, character);
    if (this.slots[slot] !== ROOT) return this.slots[slot];
    const state = this.states++;
    const fallback = parent === ROOT ? ROOT : this.step(this.fallbacks[parent], character);
    this.slots[slot] = state;
    this.parents[state] = parent;
    this.characters[state] = character;
    this.fallbacks[state] = fallback;
    this.firstPatterns[state] = this.firstPatterns[fallback];
    return state;
  }

  private step(from: number, character: number): number {
    for (let state = from; ; state = this.fallbacks[state]) {
      const next = this.slots[this.slotOf(state, character)];
      if (next !== ROOT || state === ROOT) return next;
    }
  }

  /** The slot that holds this child, or the empty one where it would go. */
  private slotOf(parent: number, character: number): number {
    const { slots, parents, characters } = this;
    let slot = Math.imul(Math.imul(parent, 65_599) + character, 0x9e3779b1) >>> (Math.clz32(slots.length) + 1);
    for (let state = slots[slot]; state !== ROOT; state = slots[slot]) {
      if (parents[state] === parent && characters[state] === character) break;
      slot = (slot + 1) & (slots.length - 1);
    }
    return slot;
  }
}

/** Of the parts between each pattern's wildcards, the one that the fewest others have, and then the longest. */
function rarestParts(patterns: readonly string[]): string[] {
  const choices = patterns.map((pattern) => pattern.split('*').filter((part) => part !== ''));
  const uses = new Map<string, number>();
  for (const parts of choices) for (const part of parts) uses.set(part, (uses.get(part) ?? 0) + 1);
  return choices.map(
    (parts) => parts.sort((a, b) => Number(uses.get(a)) - Number(uses.get(b)) || b.length - a.length)[0] ?? '',
  );
}

/** The anchors, and the number of states that they make. */
function shortened(parts: readonly string[]): { anchors: string[]; states: number } {
  const sorted = [...new Set(parts)].sort();
  const shared = sorted.map((part, i) => sharedLength(part, sorted[i - 1] ?? ''));
  const anchors = new Map<string, string>();
  let states = 1;
  sorted.forEach((part, i) => {
    const anchor = part.slice(0, Math.max(MIN_ANCHOR_LENGTH, shared[i] + 1, (shared[i + 1] ?? 0) + 1));
    anchors.set(part, anchor);
    states += anchor.length - shared[i];
  });
  return { anchors: parts.map((part) => anchors.get(part) as string), states };
}

function sharedLength(a: string, b: string): number {
  let length = 0;
  while (length < b.length && a[length] === b[length]) length++;
  return length;
}
