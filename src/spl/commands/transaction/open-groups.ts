/**
 * The transactions that can still take events, found by the values of their fields.
 *
 * An event fits one if no field that both have differs, and they have a field in common. So `host=a` leads, through an
 * event with `host=a cookie=b`, to `cookie=b`.
 */

import { type Row, valuesOf } from '../../rows/row.js';

export interface Keyed {
  /** Higher for one opened later. */
  readonly serial: number;
  /** For each of the command's fields, the values that it has so far. */
  readonly keys: (readonly string[])[];
}

export class OpenGroups<Group extends Keyed> {
  private readonly all = new Set<Group>();
  private readonly having: Map<string, Set<Group>>[];
  private readonly lacking: Set<Group>[];

  /** Unless `isConnected`, it is enough that nothing differs. */
  constructor(
    private readonly fields: readonly string[],
    private readonly isConnected: boolean,
  ) {
    this.having = fields.map(() => new Map());
    this.lacking = fields.map(() => new Set());
  }

  keysOf(row: Row): (readonly string[])[] {
    return this.fields.map((field) => valuesOf(row.get(field)));
  }

  /** Of those that the event fits, the one opened last. */
  find(keys: Keyed['keys']): Group | undefined {
    let found: Group | undefined;
    for (const groups of this.candidates(keys))
      for (const group of groups) if (group.serial > (found?.serial ?? -1) && this.fits(group, keys)) found = group;
    return found;
  }

  /** Opens the group if it is new, and gives it the event's values for the fields that it lacks. */
  extend(group: Group, keys: Keyed['keys']): void {
    this.all.add(group);
    keys.forEach((values, i) => {
      if (group.keys[i]?.length > 0) return;
      group.keys[i] = values;
      if (values.length === 0) this.lacking[i].add(group);
      else this.lacking[i].delete(group);
      for (const value of values) this.having[i].set(value, (this.having[i].get(value) ?? new Set<Group>()).add(group));
    });
  }

  remove(group: Group): void {
    group.keys.forEach((values, i) => {
      this.lacking[i].delete(group);
      for (const value of values) {
        const groups = this.having[i].get(value);
        if (groups?.delete(group) && groups.size === 0) this.having[i].delete(value);
      }
    });
    this.all.delete(group);
  }

  /** Several lists are sure to hold every group that fits. This is the shortest, or a common host would be slow. */
  private candidates(keys: Keyed['keys']): Set<Group>[] {
    const sharing = keys.map((values, i) => values.flatMap((value) => this.having[i].get(value) ?? []));
    const choices = sharing.flatMap((sets, i) => (keys[i].length > 0 ? [[...sets, this.lacking[i]]] : []));
    choices.push(this.isConnected && keys.length > 0 ? sharing.flat() : [this.all]);
    const sizeOf = (sets: Set<Group>[]): number => sets.reduce((sum, { size }) => sum + size, 0);
    return choices.reduce((best, sets) => (sizeOf(sets) < sizeOf(best) ? sets : best));
  }

  private fits(group: Group, keys: Keyed['keys']): boolean {
    let isLinked = !this.isConnected || keys.length === 0;
    for (let i = 0; i < keys.length; i++) {
      if (keys[i].length === 0 || group.keys[i].length === 0) continue;
      if (!keys[i].some((value) => this.having[i].get(value)?.has(group))) return false;
      isLinked = true;
    }
    return isLinked;
  }
}
