// Loaded before a measured process. At its exit, writes the most bytes that it held to descriptor 3.

const { readFileSync, writeSync } = require('node:fs');

function peakKibibytes() {
  if (process.platform !== 'linux') return process.resourceUsage().maxRSS;
  // Linux starts a child's maxRSS at the size of its parent, which here may hold a large answer.
  return Number(/VmHWM:\s*(\d+)/.exec(readFileSync('/proc/self/status', 'utf8'))[1]);
}

if (require('node:worker_threads').isMainThread) process.on('exit', () => writeSync(3, String(peakKibibytes() * 1024)));
