/** Spare bytes after every region, for the loads and stores that run past what is wanted. The longest is a copy's. */
const SLACK: usize = 320;

/**
 * A stretch of memory that can grow. Nothing is ever freed: one kernel builds bucket after bucket in the same
 * regions, and pages that it never touches cost nothing.
 */
@final
export class Region {
  start: usize = 0;
  /** How much is filled. Only that much is kept when it grows. */
  size: usize = 0;
  private capacity: usize = 0;

  /** Makes room for `bytes` more, and returns where they go. They count once `size` is raised. */
  room(bytes: usize): usize {
    if (this.size + bytes >= this.capacity) this.grow(this.size + bytes);
    return this.start + this.size;
  }

  /** Adds `bytes`, and returns where they are. */
  add(bytes: usize): usize {
    const at = this.room(bytes);
    this.size += bytes;
    return at;
  }

  /** Forgets what it holds, makes room for `bytes`, and returns the start. */
  clear(bytes: usize = 0): usize {
    this.size = 0;
    return this.room(bytes);
  }

  private grow(bytes: usize): void {
    const capacity = max(bytes + 1, this.capacity * 2);
    const start = (heap.alloc(capacity + SLACK + 64) + 63) & ~(63 as usize);
    memory.copy(start, this.start, this.size);
    this.start = start;
    this.capacity = capacity;
  }
}
