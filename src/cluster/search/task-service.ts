/** Does a head's errands with this node's settings and cache, by the same sweep and scanner as any search. */

import { disk } from '../../base/file-system.js';
import { LruMap } from '../../base/lru-map.js';
import { trimmed } from '../../event/events.js';
import { Funnel } from '../../search/funnel.js';
import { Plan } from '../../search/plan.js';
import type { Candidates } from '../../search/prune/prune-bucket.js';
import { FieldReaders } from '../../search/scan/field-readers.js';
import { BucketScan } from '../../search/scan/scan.js';
import { ScanService } from '../../search/scan/scan-service.js';
import { TaskRunner } from '../../search/scan/task-runner.js';
import type { StoredBucket } from '../../store/catalog/snapshot.js';
import { StoreFolder } from '../../store/store-folder.js';
import { mustHaveLookups } from './lookup-digests.js';
import type { Answers, RemoteTask, Swept, TaskKind } from './task.js';

const SCANNERS_KEPT = 4;

export class TaskService {
  /** A scan's task is small, and its steps may take longer to set up than to run. */
  private readonly scanners = new LruMap<ScanService>(SCANNERS_KEPT);
  private readonly store: StoreFolder;

  constructor(
    storePath: string,
    private readonly signal?: AbortSignal,
  ) {
    this.store = new StoreFolder(disk, storePath);
  }

  run<Kind extends TaskKind>(errand: RemoteTask<Kind>): Promise<Answers[Kind]> {
    const kinds: { [K in TaskKind]: (errand: RemoteTask<K>) => Promise<Answers[K]> } = {
      narrow: (errand) => this.narrow(errand),
      scan: (errand) => this.scan(errand),
      fold: (errand) => this.fold(errand),
    };
    return kinds[errand.kind](errand);
  }

  private async narrow(errand: RemoteTask<'narrow'>): Promise<Answers['narrow']> {
    const service = await this.kept(errand);
    const sweep = this.sweep(errand, service);
    const narrow = sweep.inTurn(sweep.reports);
    const candidates: (Candidates | undefined)[] = [];
    for (const report of sweep.reports) candidates.push(await narrow(report));
    return { ...accountOf(sweep, service), candidates };
  }

  private async scan(errand: RemoteTask<'scan'>): Promise<Answers['scan']> {
    const service = await this.kept(errand);
    const { run, ...result } = await service.scan({ ...errand.task, stored: this.own(errand.task.stored) });
    return { ...result, run: run && { ...run, events: trimmed(run.events) }, warnings: [...service.session.warnings] };
  }

  private async fold(errand: RemoteTask<'fold'>): Promise<Answers['fold']> {
    const service = await this.prepared(errand);
    const sweep = this.sweep(errand, service);
    await sweep.fold(service.scanner.counter);
    return { ...accountOf(sweep, service), state: service.end().state };
  }

  private sweep({ order, input, task }: RemoteTask<'narrow' | 'fold'>, { scanner, session }: ScanService): BucketScan {
    return new BucketScan(
      task.map((stored) => this.own(stored)),
      {
        files: disk,
        plan: new Plan({ ...input, fields: new FieldReaders(order.plan.added) }),
        scan: order.settings.scan,
        funnel: new Funnel(),
        // The node's other workers have errands of their own.
        runner: new TaskRunner(scanner, order, 0),
        signal: this.signal,
        warn: (message) => session.warn(message),
      },
    );
  }

  private async kept(errand: RemoteTask): Promise<ScanService> {
    const service = this.scanners.get(errand.sweepId) ?? (await this.prepared(errand));
    this.scanners.set(errand.sweepId, service);
    return service;
  }

  private async prepared({ order, lookups }: RemoteTask): Promise<ScanService> {
    const service = new ScanService();
    await service.prepare({ ...order, storePath: this.store.path });
    mustHaveLookups(service.session.environment(order.plan.range).store, lookups);
    return service;
  }

  private own(stored: StoredBucket): StoredBucket {
    const { store } = this;
    return { ...stored, storePath: store.path, folder: store.index(stored.index).bucketPath(stored.bucket.id) };
  }
}

function accountOf({ funnel, reports }: BucketScan, { session }: ScanService): Swept {
  return {
    outcomes: reports.map(({ outcome, reason }) => ({ outcome, reason })),
    tally: funnel.tally,
    losses: [...funnel.losses],
    hits: funnel.hits,
    warnings: [...session.warnings],
  };
}
