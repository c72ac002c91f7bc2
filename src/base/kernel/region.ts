/** Spare bytes after each region, for SIMD loads and stores that overrun. Deflate's matcher overruns the most. */
const SLACK: usize = 320;
const MAX_LEAP: usize = 16 << 20;

/**
 * A growable block of WASM memory. Nothing is ever freed: a kernel builds bucket after bucket in the same regions, and
 * pages that it never touches cost nothing.
 */
@final
export class Region {
  start: usize = 0;
  /** The number of bytes in use. Only these are kept when the region grows. */
  size: usize = 0;
  private capacity: usize = 0;

  /** Ensures capacity for `bytes` more, and returns their address. The caller raises `size` afterwards. */
  reserve(bytes: usize): usize {
    if (this.size + bytes >= this.capacity) this.grow(this.size + bytes);
    return this.start + this.size;
  }

  /** Appends `bytes` uninitialised bytes, and returns their address. */
  add(bytes: usize): usize {
    const at = this.reserve(bytes);
    this.size += bytes;
    return at;
  }

  /** Empties the region, ensures capacity for `bytes`, and returns its start. */
  clear(bytes: usize = 0): usize {
    this.size = 0;
    return this.reserve(bytes);
  }

  private grow(bytes: usize): void {
    // The old block stays in memory, so a region takes few steps.
    const capacity = max(max(bytes + 1, this.capacity * 2), min(bytes * 16, MAX_LEAP));
    const start = (heap.alloc(capacity + SLACK + 64) + 63) & ~(63 as usize);
    memory.copy(start, this.start, this.size);
    this.start = start;
    this.capacity = capacity;
  }
}
