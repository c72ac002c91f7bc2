// Seeded random choices (SplitMix32), so that generated logs are the same on every machine.

export function seeded(seed) {
  let state = seed >>> 0;
  function random() {
    state = (state + 0x9e3779b9) | 0;
    let z = Math.imul(state ^ (state >>> 16), 0x21f0aaad);
    z = Math.imul(z ^ (z >>> 15), 0x735a2d97);
    return ((z ^ (z >>> 15)) >>> 0) / 2 ** 32;
  }
  const below = (n) => Math.floor(random() * n);
  /** An index below n with a long tail: small ones are drawn far more often. */
  const skewed = (n) => Math.floor((n + 1) ** random()) - 1;
  const pick = (items) => items[skewed(items.length)];
  return { random, below, skewed, pick };
}

export const list = (n, make) => Array.from({ length: n }, (_, i) => make(i));
