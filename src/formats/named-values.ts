/** Fields whose names may come more than once, and may be written with spaces or dashes. */

import { cleanName, type FieldSink, type Fields, type FieldValue, oneOrMany, pickEach } from './layer.js';

/** A repeated name has several values. A name is listed in its cleaned form, and answers to its written one too. */
export class NamedValues implements Fields {
  private readonly values = new Map<string, string[]>();
  private readonly cleaned = new Map<string, string>();
  private readonly unlisted = new Map<string, string[]>();

  /** An empty value is no field. */
  add(written: string, value: string | undefined): void {
    if (!value) return;
    const name = this.listedName(written);
    if (!this.values.get(name)?.push(value)) this.values.set(name, [value]);
  }

  /** Adds the values whose names are new, so that nothing further inside an event changes a field that it has. */
  addBelow(values: readonly (readonly [string, string | undefined, ...unknown[]])[]): void {
    const fresh = values.filter(([written]) => !this.values.has(this.listedName(written)));
    for (const [written, value] of fresh) this.add(written, value);
  }

  /** Sets a field that is listed under this very name. */
  put(name: string, values: string[]): void {
    if (!this.values.has(name)) this.values.set(name, values);
  }

  /** Adds a value that appears only when a search names it. */
  addUnlisted(written: string, value: string): void {
    const name = cleanName(written);
    if (value && !this.unlisted.get(name)?.push(value)) this.unlisted.set(name, [value]);
  }

  list(name: string): readonly string[] {
    return this.values.get(name) ?? this.values.get(this.cleaned.get(name) ?? '') ?? this.unlisted.get(name) ?? [];
  }

  field(name: string): FieldValue | undefined {
    const values = this.list(name);
    return values.length > 0 ? oneOrMany(values) : undefined;
  }

  all(sink: FieldSink): void {
    for (const [name, values] of this.values) sink(name, oneOrMany(values));
  }

  private listedName(written: string): string {
    if (/^[A-Za-z]\w*$/.test(written)) return written;
    // Cleaning would leave little or nothing of a name in another script.
    const name = /[^ -~]/.test(written) ? written.replaceAll(' ', '_') : cleanName(written) || written;
    this.cleaned.set(written, name);
    return name;
  }
}

/** Fields that are parsed when one is first asked for, since a search may want only the level. */
export abstract class LazyValues implements Fields {
  private parsed: NamedValues | undefined = undefined;

  protected abstract read(values: NamedValues): void;

  field(name: string): FieldValue | undefined {
    return this.values().field(name);
  }

  all(sink: FieldSink): void {
    this.values().all(sink);
  }

  pick(names: ReadonlySet<string>, sink: FieldSink): void {
    pickEach(this, names, sink);
  }

  protected values(): NamedValues {
    if (!this.parsed) {
      this.parsed = new NamedValues();
      this.read(this.parsed);
    }
    return this.parsed;
  }
}
