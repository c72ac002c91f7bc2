/** Builds the Huffman codes of a deflate block. A code is a u32: `bits << CODE_SHIFT | length`, ready to write. */

const MAX_SYMBOLS = 288;
export const LENGTH_MASK: u32 = 0xff;
export const CODE_SHIFT: u32 = 8;

const SYMBOL_BITS: u32 = 9;
const SYMBOL_MASK: u32 = (1 << SYMBOL_BITS) - 1;

/** The symbols in use, rarest first, each as `count << SYMBOL_BITS | symbol`. */
const leaves = new StaticArray<u32>(MAX_SYMBOLS);
/** These two are indexed by node: the leaves first, then the internal nodes in the order of their creation. */
const weights = new StaticArray<u32>(2 * MAX_SYMBOLS);
const parents = new StaticArray<u32>(2 * MAX_SYMBOLS);
const nextCodes = new StaticArray<u32>(17);

/** Replaces the u32 counts of `symbols` symbols at `table` by their codes, none longer than `maxLength`. */
export function makeCodes(table: usize, symbols: u32, maxLength: u32): void {
  const used = sortLeaves(table, symbols);
  // Raising the rarest counts flattens the tree. Text seldom needs it.
  for (let least: u32 = 1; buildTree(used, least) > maxLength; ) least *= 2;

  memory.fill(table, 0, symbols << 2);
  for (let length = 0; length <= 16; length++) nextCodes[length] = 0;
  for (let leaf: u32 = 0; leaf < used; leaf++) {
    store<u32>(table + ((leaves[leaf] & SYMBOL_MASK) << 2), weights[leaf]);
    nextCodes[weights[leaf] + 1]++;
  }
  for (let length = 1; length <= 15; length++) nextCodes[length] = (nextCodes[length - 1] + nextCodes[length]) << 1;
  for (let entry = table; entry < table + (symbols << 2); entry += 4) {
    const length = load<u32>(entry);
    if (length > 0) store<u32>(entry, ((reversed(nextCodes[length]++) >> (16 - length)) << CODE_SHIFT) | length);
  }
}

/** Fills `leaves`, and returns their number. A complete code needs two symbols, so unused ones are added if needed. */
function sortLeaves(table: usize, symbols: u32): u32 {
  let used: u32 = 0;
  for (let symbol: u32 = 0; symbol < symbols; symbol++) {
    const count = load<u32>(table + (symbol << 2));
    if (count === 0 && used + symbols - symbol > 2) continue;
    const leaf = (count << SYMBOL_BITS) | symbol;
    let at = used++;
    for (; at > 0 && leaves[at - 1] > leaf; at--) leaves[at] = leaves[at - 1];
    leaves[at] = leaf;
  }
  return used;
}

/** Puts each leaf's depth in `weights`, and returns the greatest. Branches arise in order, so no heap is needed. */
function buildTree(used: u32, least: u32): u32 {
  for (let leaf: u32 = 0; leaf < used; leaf++) weights[leaf] = max(leaves[leaf] >> SYMBOL_BITS, least);
  const root = used * 2 - 2;
  let leaf: u32 = 0;
  let branch = used;
  for (let made = used; made <= root; made++) {
    weights[made] = 0;
    for (let child = 0; child < 2; child++) {
      const lightest = leaf < used && (branch === made || weights[leaf] <= weights[branch]) ? leaf++ : branch++;
      parents[lightest] = made;
      weights[made] += weights[lightest];
    }
  }
  weights[root] = 0;
  for (let node = (root as i32) - 1; node >= 0; node--) weights[node] = weights[parents[node]] + 1;
  return weights[0];
}

function reversed(code: u32): u32 {
  let bits = ((code & 0x5555) << 1) | ((code >> 1) & 0x5555);
  bits = ((bits & 0x3333) << 2) | ((bits >> 2) & 0x3333);
  bits = ((bits & 0x0f0f) << 4) | ((bits >> 4) & 0x0f0f);
  return ((bits & 0xff) << 8) | (bits >> 8);
}
