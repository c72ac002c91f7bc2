/** A bounded map, for keys that come from outside. When it is full, it evicts the key that was set longest ago. */

export class LruMap<Value> extends Map<string, Value> {
  constructor(
    private readonly maxSize: number,
    private readonly onEvict?: (key: string) => void,
  ) {
    super();
  }

  override set(key: string, value: Value): this {
    this.delete(key);
    super.set(key, value);
    if (this.size <= this.maxSize) return this;
    const [oldest] = this.keys();
    this.delete(oldest);
    this.onEvict?.(oldest);
    return this;
  }
}
