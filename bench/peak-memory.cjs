// Loaded before a measured process. At its exit, writes the most bytes that it held to descriptor 3.

if (require('node:worker_threads').isMainThread) {
  process.on('exit', () => require('node:fs').writeSync(3, String(process.resourceUsage().maxRSS * 1024)));
}
