/** Runs a search head's tasks with this node's settings and cache, by the same code as a local search. */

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
import type { BucketsResult, RemoteTask, Results, TaskKind } from './task.js';

const SCANNERS_KEPT = 4;

export class TaskService {
  /** Scanners are reused, because a task is small, and its steps may take longer to set up than to run. */
  private readonly scanners = new LruMap<ScanService>(SCANNERS_KEPT);
  private readonly store: StoreFolder;

  constructor(
    storePath: string,
    private readonly signal?: AbortSignal,
  ) {
    this.store = new StoreFolder(disk, storePath);
  }

  run<Kind extends TaskKind>(task: RemoteTask<Kind>): Promise<Results[Kind]> {
    const kinds: { [K in TaskKind]: (task: RemoteTask<K>) => Promise<Results[K]> } = {
      prune: (task) => this.prune(task),
      scan: (task) => this.scan(task),
      aggregate: (task) => this.aggregate(task),
    };
    return kinds[task.kind](task);
  }

  private async prune(task: RemoteTask<'prune'>): Promise<Results['prune']> {
    const service = await this.cachedService(task);
    const scan = this.bucketScan(task, service);
    const prune = scan.prefetching(scan.top.buckets);
    const candidates: (Candidates | undefined)[] = [];
    for (const report of scan.top.buckets) candidates.push(await prune(report));
    return { ...resultOf(scan, service), candidates };
  }

  private async scan(task: RemoteTask<'scan'>): Promise<Results['scan']> {
    const { scanner, context } = await this.cachedService(task);
    const { run, ...result } = await scanner.scan({ ...task.work, stored: this.inOwnStore(task.work.stored) });
    return { ...result, run: run && { ...run, events: trimmed(run.events) }, warnings: [...context.warnings] };
  }

  private async aggregate(task: RemoteTask<'aggregate'>): Promise<Results['aggregate']> {
    const service = await this.newService(task);
    const scan = this.bucketScan(task, service);
    await scan.aggregate(service.scanner.counter);
    return { ...resultOf(scan, service), state: service.end().state };
  }

  private bucketScan(task: RemoteTask<'prune' | 'aggregate'>, { scanner, context }: ScanService): BucketScan {
    const { request, planInput, work } = task;
    const buckets = work.map((stored) => this.inOwnStore(stored));
    return new BucketScan(buckets, {
      files: disk,
      plan: new Plan({ ...planInput, fields: new FieldReaders(request.plan.added, context) }),
      scan: request.settings.scan,
      funnel: new Funnel(),
      // No threads are started, since the node's other processes have tasks of their own.
      runner: new TaskRunner(scanner, request, 0),
      signal: this.signal,
      warn: (message) => context.warn(message),
    });
  }

  private async cachedService(task: RemoteTask): Promise<ScanService> {
    const service = this.scanners.get(task.scanId) ?? (await this.newService(task));
    this.scanners.set(task.scanId, service);
    return service;
  }

  private async newService({ request, lookups }: RemoteTask): Promise<ScanService> {
    const service = new ScanService();
    await service.prepare({ ...request, storePath: this.store.path });
    mustHaveLookups(service.context.store, lookups);
    return service;
  }

  /** Replaces the head's paths with this node's. */
  private inOwnStore(stored: StoredBucket): StoredBucket {
    const { store } = this;
    return { ...stored, storePath: store.path, folder: store.index(stored.index).bucketPath(stored.bucket.id) };
  }
}

function resultOf({ funnel, top }: BucketScan, { context }: ScanService): BucketsResult {
  const verdicts = top.buckets.map(({ stored: _stored, ...verdict }) => verdict);
  const failures = verdicts.filter(({ failure }) => failure);
  return { verdicts, failures, counts: funnel.counts, termsHit: funnel.termsHit, warnings: [...context.warnings] };
}
