/** The Prometheus metrics at `/metrics`. No label value comes from a client, so the number of series is bounded. */

import { Counter, collectDefaultMetrics, Gauge, Histogram, Registry } from 'prom-client';
import { type Batch, eventCount } from './intake/batch.js';

const LATENCY_BUCKET_SECONDS = [0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.25, 1, 5, 30, 300];

export class Metrics {
  readonly registry = new Registry();
  storedBytes = 0;
  private readonly events = this.counter('events_total', 'Events stored.');
  private readonly bytes = this.counter('event_bytes_total', 'Bytes of text in the events stored.');
  readonly duplicateBatches = this.counter(
    'repeated_batches_total',
    'Batches that a forwarder sent again, and were not stored twice.',
  );
  readonly alteredEvents = this.counter('altered_events_total', 'Odd events that were changed to be stored.', [
    'reason',
  ]);
  readonly refusedRequests = this.counter('refused_requests_total', 'Requests with an event that could not be stored.');
  readonly rejectedRecords = this.counter('rejected_records_total', 'Records of OTLP or Loki that were left out.');
  readonly syslogDropped = this.counter(
    'syslog_dropped_total',
    'Syslog messages that could not be stored, and datagrams that the system dropped.',
  );
  readonly syslogRefused = this.counter(
    'syslog_refused_total',
    'Connections, datagrams and lines that came to a syslog port and were not syslog.',
  );
  readonly buckets = this.counter('search_buckets_total', 'Buckets that searches skipped or read.', ['outcome']);
  readonly requests = new Histogram({
    name: 'logidx_request_seconds',
    help: 'How long HTTP requests took.',
    labelNames: ['api', 'status'],
    buckets: LATENCY_BUCKET_SECONDS,
    registers: [this.registry],
  });

  constructor() {
    collectDefaultMetrics({ register: this.registry });
  }

  countStored(batch: Batch): void {
    this.events.inc(eventCount(batch));
    this.bytes.inc(batch.textBytes);
    this.storedBytes += batch.textBytes;
  }

  /** `read` is called at each scrape. */
  gauge(name: string, help: string, read: () => number): void {
    new Gauge({
      name: `logidx_${name}`,
      help,
      registers: [this.registry],
      collect() {
        this.set(read());
      },
    });
  }

  private counter(name: string, help: string, labelNames: string[] = []): Counter {
    return new Counter({ name: `logidx_${name}`, help, labelNames, registers: [this.registry] });
  }
}
