/** A map whose keys come from outside. Past its size, it forgets the one that was set longest ago. */

export class LruMap<Value> extends Map<string, Value> {
  constructor(
    private readonly maxSize: number,
    private readonly onForget?: (key: string) => void,
  ) {
    super();
  }

  override set(key: string, value: Value): this {
    this.delete(key);
    super.set(key, value);
    if (this.size <= this.maxSize) return this;
    const [oldest] = this.keys();
    this.delete(oldest);
    this.onForget?.(oldest);
    return this;
  }
}
