/** Runs a scanner for a search that is in another thread or on another node. */

import { disk } from '../../base/file-system.js';
import { QueryParser } from '../../spl/parse/parse.js';
import { StoreFolder } from '../../store/store-folder.js';
import { environmentOf } from '../execution.js';
import { QueryContext } from '../query-context.js';
import { Scanner } from './scanner.js';
import type { ScanRequest, ScanWorker, SliceTask, TaskResult, WorkerResult } from './task.js';

export class ScanService implements ScanWorker {
  context!: QueryContext;
  scanner!: Scanner;

  async prepare(request: ScanRequest): Promise<void> {
    this.context = contextFor(request);
    const steps = new QueryParser(this.context).stepsText(request.stepsText);
    this.scanner = await Scanner.start(disk, request.plan, steps, environmentOf(this.context, request.plan.range));
  }

  async scanWithin(request: { task: SliceTask; maxBytes: number }): Promise<TaskResult & { state?: unknown }> {
    const result = await this.scanner.scan(request.task);
    const { memory } = this.context;
    if (!this.scanner.aggregate || memory.searchBytes <= request.maxBytes) return result;
    memory.release();
    return { ...result, state: this.scanner.takeState() };
  }

  end(): WorkerResult {
    return { state: this.scanner.aggregate?.state(), warnings: [...this.context.warnings] };
  }
}

export function contextFor({ storePath, scope, settings }: ScanRequest): QueryContext {
  return new QueryContext({ store: new StoreFolder(disk, storePath), scope }, settings);
}
