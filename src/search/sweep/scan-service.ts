/** A scanner as a worker thread runs it: made from plain data, by parsing its steps again. */

import { disk } from '../../base/file-system.js';
import { Parser } from '../../spl/parse.js';
import { StoreFolder } from '../../store/store-folder.js';
import { Session, type SessionSettings } from '../session.js';
import { Scanner, type ScanPlan, type SliceTask, type TaskResult } from './scanner.js';

export interface ScanOrder {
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

  async prepare({ plan, stepsText, storePath, settings }: ScanOrder): Promise<void> {
    this.session = new Session(new StoreFolder(disk, storePath), settings);
    const environment = this.session.environment(plan.range);
    this.scanner = await Scanner.start(disk, plan, new Parser(environment).stepsText(stepsText), environment);
  }

  scan(task: SliceTask): Promise<TaskResult> {
    return this.scanner.scan(task);
  }

  end(): ScanEnd {
    return { state: this.scanner.aggregate?.state(), warnings: [...this.session.warnings] };
  }
}
