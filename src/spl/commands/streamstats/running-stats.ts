/** The state of streamstats between two resets: one window for each result of each group. */

import { detached } from '../../../base/text.js';
import type { Environment, Rank } from '../../command.js';
import type { Row, Value } from '../../rows/row.js';
import type { MemoryAccount } from '../../runtime/memory.js';
import { type Aggregation, namerOf, readerOf } from '../../stats/aggregation.js';
import { Queue } from '../../stats/queue.js';
import { ENTRY_BYTES } from '../../stats/reducer.js';
import { STATE_BYTES } from '../../stats/summary.js';
import { type Window, windowMaker } from './window.js';

export interface RunningPlan {
  readonly aggregations: readonly Aggregation[];
  readonly by: readonly string[];
  readonly allnum: boolean;
  /** Whether a row's results include the row itself. */
  readonly current: boolean;
  /** Whether one window spans all groups. */
  readonly global: boolean;
  /** The window's limits, in rows and in time. Either may be infinite. */
  readonly windowRows: number;
  readonly windowMicros: number;
}

interface Group {
  readonly key: string;
  /** The group's windows, keyed by result name. */
  readonly windows: Map<string, Window>;
  /** The rows in the window. With `global`, all groups share one queue. */
  readonly members: Queue<Member>;
  size: number;
}

interface Member {
  readonly number: number;
  readonly micros: number;
  readonly group: Group;
}

/** Calls `use` with the row's input to each result of one aggregation. A wildcard can have many results. */
type Inputs = (row: Row, use: (name: string, value: Value | undefined, makeWindow: () => Window) => void) => void;

const GROUP_BYTES = 5 * ENTRY_BYTES;
const WINDOW_BYTES = 2 * ENTRY_BYTES + STATE_BYTES;

export class RunningStats {
  private readonly memory: MemoryAccount;
  private readonly groups = new Map<string, Group>();
  private members = new Queue<Member>();
  private readonly inputs: readonly Inputs[];
  private readonly slides: boolean;
  private readonly rank: [number, number, number, number] = [0, 0, 0, 0];

  constructor(
    private readonly plan: RunningPlan,
    environment: Environment,
  ) {
    this.slides = Number.isFinite(plan.windowRows) || Number.isFinite(plan.windowMicros);
    this.memory = environment.memory.account(
      'streamstats',
      'Give it a smaller window, or group by fields with fewer distinct values.',
    );
    const context = { environment, memory: this.memory };
    this.inputs = plan.aggregations.map((aggregation) =>
      inputsOf(aggregation, plan.by, windowMaker(aggregation, context, plan.allnum, this.slides)),
    );
  }

  reset(): void {
    this.groups.clear();
    this.members = new Queue();
    this.memory.clear();
  }

  /** Adds a row to its group's windows and sets its results. Returns how many values it set. */
  step(row: Row, key: string, micros: number): number {
    const { current, windowRows, windowMicros } = this.plan;
    const group = this.groupAt(key);
    const { members, windows } = group;
    this.rank[0]++;
    group.size++;
    while (members.first && Math.abs(micros - members.first.micros) >= windowMicros) this.drop(members.shift());

    const values: [Window, Value][] = [];
    for (const inputs of this.inputs) {
      inputs(row, (name, value, makeWindow) => {
        const window = windows.get(name) ?? this.open(windows, name, makeWindow());
        if (value !== undefined) values.push([window, value]);
      });
    }
    const before = current ? undefined : resultsOf(windows);
    for (const [window, value] of values) addTo(window, value, row, this.rank);
    if (this.slides) {
      this.memory.add(ENTRY_BYTES);
      members.push({ number: this.rank[0], micros, group });
      if (members.length > windowRows) this.drop(members.shift());
    }
    let count = 0;
    for (const [name, result] of before ?? resultsOf(windows)) {
      row.set(name, result);
      count += typeof result === 'object' ? result.length : 1;
    }
    return count;
  }

  private groupAt(key: string): Group {
    let group = this.groups.get(key);
    if (!group) {
      this.memory.add(GROUP_BYTES + key.length);
      const members = this.plan.global ? this.members : new Queue<Member>();
      group = { key: detached(key), windows: new Map(), members, size: 0 };
      this.groups.set(group.key, group);
    }
    return group;
  }

  private open(windows: Map<string, Window>, name: string, window: Window): Window {
    this.memory.add(WINDOW_BYTES);
    windows.set(name, window);
    return window;
  }

  private drop({ number, group }: Member): void {
    this.memory.add(-ENTRY_BYTES);
    for (const window of group.windows.values()) window.dropThrough?.(number);
    if (--group.size > 0) return;
    this.memory.add(-GROUP_BYTES - group.key.length - WINDOW_BYTES * group.windows.size);
    this.groups.delete(group.key);
  }
}

function inputsOf({ input, name }: Aggregation, by: readonly string[], makeWindow: () => Window): Inputs {
  if (input.kind !== 'wildcard') {
    const read = readerOf(input);
    return (row, use) => use(name, read(row), makeWindow);
  }
  const nameOf = namerOf(input.pattern, name, by);
  return (row, use) => {
    for (const [field, value] of row) {
      const filled = nameOf(field);
      if (filled !== undefined) use(detached(filled), value, makeWindow);
    }
  };
}

function addTo(window: Window, value: Value, row: Row, rank: Rank): void {
  if (typeof value !== 'object') window.add(value, row, rank);
  else for (const single of value) window.add(single, row, rank);
}

function resultsOf(windows: ReadonlyMap<string, Window>): [string, Value][] {
  const results: [string, Value][] = [];
  for (const [name, window] of windows) {
    const result = window.result();
    if (result !== undefined) results.push([name, result]);
  }
  return results;
}
