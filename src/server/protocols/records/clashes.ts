/** Finds the names to which a record gives another value than its labels do. */

import { jsonFields } from '../../../formats/json/fields.js';
import type { Field } from '../../intake/indexed-fields.js';
import { type Members, objectOf } from './members.js';

/** The members that a sender gave a record, which no label may hide. */
export interface OwnMembers {
  readonly members: Members;
  /** The keys at their top, by which most records are passed without being parsed. */
  readonly keys: readonly string[];
}

/** The starts of a name take the square of its length, so a name with more parts is not looked up by them. */
const MAX_NAME_PARTS = 10;

export class ClashFinder {
  private readonly values = new Map<string, Set<string>>();
  /** The keys under which a record could have one of the names: `a`, `a.b` and `a.b.c` for `a.b.c`. */
  private readonly keys = new Set<string>();
  private readonly hasAllKeys: boolean = true;

  constructor(labels: readonly Field[]) {
    for (const [name, value] of labels) {
      this.values.set(name, (this.values.get(name) ?? new Set<string>()).add(value));
      const parts = name.split(/(?=[.{])/, MAX_NAME_PARTS + 1);
      if (parts.length > MAX_NAME_PARTS) this.hasAllKeys = false;
      let key = '';
      for (const part of parts) {
        key += part;
        this.keys.add(key);
      }
    }
  }

  has([name, value]: Field): boolean {
    return this.values.get(name)?.has(value) ?? false;
  }

  namesIn({ members, keys }: OwnMembers): string[] | undefined {
    if (this.hasAllKeys && !keys.some((key) => this.keys.has(key))) return undefined;
    const names: string[] = [];
    for (const [name, own] of jsonFields(objectOf(members))) {
      const labelled = this.values.get(name);
      if (labelled && [own].flat().some((value) => !labelled.has(value))) names.push(name);
    }
    return names.sort();
  }
}
