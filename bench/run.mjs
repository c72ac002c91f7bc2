// The benchmark: logidx beside gzip, ripgrep and DuckDB, as Markdown. Run it with --help for its options.
// It exits 1 on a wrong answer or a failure. A missed target is only marked.

import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { measureCatalog } from './catalog.mjs';
import { measureCluster } from './cluster.mjs';
import { openCorpus } from './corpus.mjs';
import { measureIndicators } from './indicators.mjs';
import { ingestInto, measureIngest } from './ingest.mjs';
import { readOptions, usageFor } from './options.mjs';
import { inBench, isOnPath, run } from './processes.mjs';
import { measureProtocols } from './protocols.mjs';
import { measureRemote } from './remote.mjs';
import { printSetting } from './report.mjs';
import { measureCold, measureInFiles, measureManyBuckets, measurePrinting, measureSearches } from './searches.mjs';
import { measureServer } from './server.mjs';
import { measureUi } from './ui.mjs';

const PACKAGES = { rg: 'ripgrep', duckdb: 'duckdb-cli' };

async function main() {
  const options = readOptions();
  if (options.help) return console.log(usageFor(options.queries));
  if (!existsSync(inBench('../dist/cli.cjs'))) throw new Error('logidx is not built. Run "node build.mjs" first.');
  const wants = (...names) => names.some((name) => options.parts.has(name));
  const needsGzip = wants('ingest', 'one-file', 'gzipped', 'print');
  if (needsGzip && !isOnPath('gzip')) throw new Error('gzip is not on PATH. Install it, or run --only searches.');
  const peers = wants('searches', 'cold', 'in-files') ? options.queries.map((query) => query.peer[0]) : [];
  const versions = await versionsOf(new Set(needsGzip ? ['gzip', ...peers] : peers));

  const corpus = await openCorpus(options.corpus, options.megabytes);
  const scratch = mkdtempSync(join(tmpdir(), 'logidx-bench-'));
  process.on('exit', () => rmSync(scratch, { recursive: true, force: true, maxRetries: 3 }));
  process.on('SIGINT', () => process.exit(130));
  const bench = { ...options, corpus, scratch, store: join(scratch, 'store') };

  printSetting(bench, versions);
  if (wants('ingest', 'one-file', 'gzipped')) await measureIngest(bench);
  else if (wants('searches', 'print', 'indicators', 'ui', 'buckets', 'cold', 'remote'))
    await ingestInto(bench.store, corpus.folder);
  if (wants('searches')) await measureSearches(bench);
  if (wants('in-files')) await measureInFiles(bench);
  if (wants('print')) await measurePrinting(bench);
  if (wants('indicators')) await measureIndicators(bench);
  if (wants('ui')) await measureUi(bench);
  if (wants('server')) await measureServer(bench);
  if (wants('protocols')) await measureProtocols(bench);
  if (wants('cluster')) await measureCluster(bench);
  if (wants('buckets')) await measureManyBuckets(bench);
  if (wants('catalog')) await measureCatalog(bench);
  if (wants('cold')) await measureCold(bench);
  // This part comes last, since it moves the store to S3.
  if (wants('remote')) await measureRemote(bench);
}

async function versionsOf(programs) {
  const versions = [];
  for (const program of programs) {
    if (isOnPath(program))
      versions.push(
        `${program} ${/\d[\d.]+/.exec((await run([program, '--version']).catch(() => ({}))).stdout) ?? ''}`,
      );
    else {
      const source = PACKAGES[program] ? ` conda-forge has it as ${PACKAGES[program]}.` : '';
      console.error(`${program} is not on PATH, so its searches get no ratio.${source}`);
    }
  }
  return versions;
}

await main().catch((error) => {
  console.error(error.message);
  process.exitCode = 1;
});
