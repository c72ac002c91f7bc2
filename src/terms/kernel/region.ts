/** Spare bytes after every region, so that a 64-byte load or a 16-byte store near its end stays inside it. */
const SLACK: usize = 128;

/**
 * A stretch of memory that can grow. Nothing is ever freed: one kernel builds bucket after bucket in the same
 * regions, and pages that it never touches cost nothing.
 */
@final
export class Region {
  start: usize = 0;
  capacity: usize = 0;

  /** Makes room for `bytes`, keeping the first `keep`, and returns the start, which may have moved. */
  reserve(bytes: usize, keep: usize = 0): usize {
    return bytes < this.capacity ? this.start : this.grow(bytes, keep);
  }

  private grow(bytes: usize, keep: usize): usize {
    const capacity = max(bytes + 1, this.capacity + (this.capacity >> 1));
    const start = (heap.alloc(capacity + SLACK + 64) + 63) & ~(63 as usize);
    memory.copy(start, this.start, keep);
    this.start = start;
    this.capacity = capacity;
    return start;
  }
}
