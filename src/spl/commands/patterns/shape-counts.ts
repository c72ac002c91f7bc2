/** Counts events by shape, in bounded memory. No event is dropped: the rarest shapes are counted as `(other)`. */

import { compareText, detached } from '../../../base/text.js';
import type { MemoryAccount } from '../../runtime/memory.js';
import { Groups } from '../../stats/groups.js';
import { generalise } from './generalise.js';

/** The most shapes that are kept after a trim. A trim happens when there are twice as many. */
export const MAX_PATTERNS = 10_000;
export const OTHER = '(other)';

const GROUP_BYTES = 2000;
const CHARACTER_BYTES = 2;

export interface ShapeCount {
  count: number;
  /** The first and last times, in seconds. They are infinite if no row had a time. */
  first: number;
  last: number;
  /** The text of the earliest event. */
  example: string;
}

type Shapes = Map<string, ShapeCount>;

export class ShapeCounts {
  readonly groups: Groups<Shapes>;
  private size = 0;

  constructor(
    by: readonly string[],
    private readonly memory: MemoryAccount,
  ) {
    const create = (): Shapes => {
      memory.add(GROUP_BYTES);
      return new Map();
    };
    const merge = (shapes: Shapes, others: Shapes): void => {
      for (const [shape, counted] of others) this.include(shapes, shape, counted);
      this.keepWithinBounds();
    };
    this.groups = new Groups(by, { create, add() {}, merge }, memory);
  }

  add(groupKey: string, shape: string, example: string, seconds: number | undefined): void {
    const counted = { count: 1, first: seconds ?? Infinity, last: seconds ?? -Infinity, example };
    this.include(this.groups.stateAt(groupKey), shape, counted);
    this.keepWithinBounds();
  }

  /** Merges the shapes that have the same template. All groups use the same templates, so that they are comparable. */
  generalise(): void {
    const all = [...this.groups.states.values()];
    const templates = generalise(new Set(all.flatMap((shapes) => [...shapes.keys()])));
    for (const shapes of all) for (const shape of [...shapes.keys()]) this.move(shapes, shape, templates.get(shape));
  }

  private keepWithinBounds(): void {
    if (this.size < 2 * (MAX_PATTERNS + this.groups.states.size)) return;
    this.generalise();
    const rarest = [...this.groups.states.values()]
      .flatMap((shapes) => Array.from(shapes, ([shape, { count }]) => ({ shapes, shape, count })))
      .sort((a, b) => b.count - a.count)
      .slice(MAX_PATTERNS);
    for (const { shapes, shape } of rarest) this.move(shapes, shape, OTHER);
  }

  private move(shapes: Shapes, from: string, to: string | undefined): void {
    if (to === undefined) return;
    const counted = shapes.get(from) as ShapeCount;
    shapes.delete(from);
    this.size--;
    this.memory.add(-CHARACTER_BYTES * counted.example.length);
    this.include(shapes, to, counted);
  }

  private include(shapes: Shapes, shape: string, counted: ShapeCount): void {
    const known = shapes.get(shape);
    if (known) {
      const { length } = known.example;
      addCount(known, counted);
      this.memory.add(CHARACTER_BYTES * (known.example.length - length));
      return;
    }
    this.memory.add(CHARACTER_BYTES * counted.example.length);
    shapes.set(detached(shape), { ...counted, example: detached(counted.example) });
    this.size++;
  }
}

export function addCount(sum: ShapeCount, { count, first, last, example }: ShapeCount): void {
  if (first < sum.first || (first === sum.first && compareText(example, sum.example) < 0)) {
    sum.first = first;
    sum.example = detached(example);
  }
  sum.count += count;
  sum.last = Math.max(sum.last, last);
}
