/** The command, and the threads and process that it starts. */
export const PROGRAMS = {
  cli: 'src/cli/main.ts',
  'build-worker': 'src/bucket/build-worker.ts',
  'search-worker': 'src/search/scan/worker.ts',
  'search-thread': 'src/search/transports/thread-entry.ts',
  'files-search-thread': 'src/cli/commands/search/files-thread.ts',
  'sieve-worker': 'src/ingest/direct/sieve-worker.ts',
  'server-search-worker': 'src/server/searching/worker.ts',
  'server-parser-worker': 'src/server/protocols/parser-worker.ts',
  'server-maintenance-worker': 'src/server/maintenance/worker.ts',
  'cluster-head-worker': 'src/cluster/search/head-worker.ts',
  'cluster-task-worker': 'src/cluster/search/task-worker.ts',
  'cluster-maintenance-worker': 'src/cluster/maintenance/worker.ts',
  'ingest-process': 'src/ui/ingest-process.ts',
};
