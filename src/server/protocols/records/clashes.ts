/** Finds the names to which a record gives another value than its labels do. */

import { jsonFields } from '../../../formats/json/fields.js';
import type { Field } from '../../intake/indexed-fields.js';
import { type Members, objectOf } from './members.js';

/** A key at any depth, and whether its value is nested. Members are written with no spaces. */
const KEY = /[,{]"([^"]*)":([{[])?/g;

export class ClashFinder {
  private readonly values = new Map<string, Set<string>>();
  private readonly firstParts = new Set<string>();

  constructor(labels: readonly Field[]) {
    for (const [name, value] of labels) {
      this.values.set(name, (this.values.get(name) ?? new Set<string>()).add(value));
      this.firstParts.add(firstPart(name));
    }
  }

  has([name, value]: Field): boolean {
    return this.values.get(name)?.has(value) ?? false;
  }

  namesIn(members: Members): string[] | undefined {
    if (!this.mayClash(members)) return undefined;
    const names: string[] = [];
    for (const [name, own] of jsonFields(objectOf(members))) {
      const labelled = this.values.get(name);
      if (labelled && [own].flat().some((value) => !labelled.has(value))) names.push(name);
    }
    return names.sort();
  }

  /** Spares most records from being parsed. */
  private mayClash(members: Members): boolean {
    if (this.values.size === 0) return false;
    KEY.lastIndex = 0;
    for (let match = KEY.exec(members); match; match = KEY.exec(members)) {
      const key = match[1];
      if (this.values.has(key) || key.includes('\\') || (match[2] && this.firstParts.has(firstPart(key)))) return true;
    }
    return false;
  }
}

function firstPart(name: string): string {
  return name.split(/[.{]/, 1)[0];
}
