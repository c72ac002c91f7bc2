/**
 * An index of the transactions that can still take events, by the values of their fields.
 *
 * An event fits a transaction if they have a field in common, and agree on every field that both have. So an event with
 * `host=a cookie=b` links the events with only `host=a` to those with only `cookie=b`.
 */

import { type Row, valuesOf } from '../../rows/row.js';

export interface Keyed {
  /** The order in which the groups were opened. */
  readonly serial: number;
  /** The group's values so far, for each of the command's fields. */
  readonly keys: (readonly string[])[];
}

export class OpenGroups<Group extends Keyed> {
  private readonly all = new Set<Group>();
  private readonly having: Map<string, Set<Group>>[];
  private readonly lacking: Set<Group>[];

  /** If `isConnected` is false, an event needs no field in common with a group, as long as none conflicts. */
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

  /** Returns the most recently opened group that the event fits. */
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

  /** Returns sets that contain every group that fits. It picks the smallest choice, since a common value is slow. */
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
