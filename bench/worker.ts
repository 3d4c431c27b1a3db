// The editor's worker, from its start to a run's first page. It runs under V8's defaults, which the command does not.
import { basename, dirname, resolve } from 'node:path';
import { DEFAULT_SETTINGS } from '../src/model/settings';
import type { WorkerMethods } from '../src/protocol/worker';
import { Reader } from '../src/runs/reader';

/** What V8 optimises differs from run to run, so the slowest of many is shown too. */
const RUNS = 9;
const MEMORY_LIMIT_MB = 4096;

async function secondsToOpen(location: string): Promise<number> {
  const beganMs = performance.now();
  const reader = new Reader<WorkerMethods>(resolve('dist', 'worker.js'), MEMORY_LIMIT_MB, { onProgress: () => {} });
  try {
    await reader.peer.load({ location, settings: DEFAULT_SETTINGS });
    await reader.peer.summary(null);
    await reader.peer.view({ view: 'overview' });
    await reader.peer.view({ view: 'time' });
    return (performance.now() - beganMs) / 1000;
  } finally {
    await reader.stop();
  }
}

async function main(): Promise<void> {
  for (const log of process.argv.slice(2)) {
    // Brings the log into the file cache.
    await secondsToOpen(log);
    const seconds: number[] = [];
    for (let run = 0; run < RUNS; run++) seconds.push(await secondsToOpen(log));
    const sorted = seconds.sort((a, b) => a - b).map((value) => value.toFixed(2));
    console.log(`  ${basename(dirname(log)).padEnd(8)}median ${sorted[RUNS >> 1]} s, slowest ${sorted[RUNS - 1]} s`);
  }
}

void main();
