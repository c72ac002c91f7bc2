/** The decoder's memory. It holds one block at a time, as a stack. */

/** Spare bytes after each allocation, for SIMD loads and stores that overrun. */
const SLACK: usize = 64;

let top: usize = 0;

export function reset(): void {
  top = (__heap_base + SLACK + 15) & ~15;
}

export function allocate(bytes: usize): usize {
  const start = top;
  top = (start + bytes + SLACK + 15) & ~15;
  const pages = ((top >> 16) as i32) + 1 - memory.size();
  if (pages > 0 && memory.grow(max(pages, memory.size())) < 0 && memory.grow(pages) < 0) unreachable();
  return start;
}

/** Frees an allocation and all later ones. */
export function freeFrom(start: usize): void {
  top = start;
}
