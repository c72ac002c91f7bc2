/** A scanner as a worker thread runs it: made from plain data, by parsing its steps again. */

import { disk } from '../../base/file-system.js';
import { QueryParser } from '../../spl/parse/parse.js';
import { StoreFolder } from '../../store/store-folder.js';
import { Session, type SessionSettings } from '../session.js';
import { Scanner, type ScanPlan, type SliceTask, type TaskResult } from './scanner.js';

export interface ScanRequest {
  readonly plan: ScanPlan;
  readonly stepsText: string;
  readonly storePath: string;
  readonly settings: SessionSettings;
}

export interface ScanEnd {
  /** The aggregate's, if there is one. */
  readonly state: unknown;
  readonly warnings: readonly string[];
}

export class ScanService {
  session!: Session;
  scanner!: Scanner;

  async prepare(order: ScanRequest): Promise<void> {
    this.session = new Session(new StoreFolder(disk, order.storePath), order.settings);
    const environment = this.session.environment(order.plan.range);
    this.scanner = await Scanner.start(
      disk,
      order.plan,
      new QueryParser(environment).stepsText(order.stepsText),
      environment,
    );
  }

  /**
   * Scans, and hands over the aggregate if it has grown past `maxBytes`. The search's own thread then holds nearly all
   * that counts against its budget, however many workers there are.
   */
  async scanWithin({
    task,
    maxBytes,
  }: {
    task: SliceTask;
    maxBytes: number;
  }): Promise<TaskResult & { state?: unknown }> {
    const result = await this.scan(task);
    const { memory } = this.session;
    if (!this.scanner.aggregate || memory.searchBytes <= maxBytes) return result;
    memory.release();
    return { ...result, state: this.scanner.takeState() };
  }

  scan(task: SliceTask): Promise<TaskResult> {
    return this.scanner.scan(task);
  }

  end(): ScanEnd {
    return { state: this.scanner.aggregate?.state(), warnings: [...this.session.warnings] };
  }
}
