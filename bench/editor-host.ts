// Measures, from inside the extension host, how long Stagelight holds it up.
import { execFileSync } from 'node:child_process';
import { basename } from 'node:path';
import { monitorEventLoopDelay } from 'node:perf_hooks';
import { setTimeout as sleep } from 'node:timers/promises';
import * as vscode from 'vscode';
import { eventually } from '../test/editor/eventually';

const command = vscode.commands.executeCommand;

/** The host is watched for `settleMs` after the work, which is not counted in its time. */
async function measure(name: string, settleMs: number, work: () => PromiseLike<unknown>): Promise<void> {
  const delays = monitorEventLoopDelay({ resolution: 1 });
  delays.enable();
  await sleep(10);
  const beganMs = performance.now();
  await work();
  const tookMs = performance.now() - beganMs;
  await sleep(settleMs);
  delays.disable();
  console.log(`${name}: ${tookMs.toFixed(0)} ms; longest pause of the host ${(delays.max / 1e6).toFixed(0)} ms`);
}

function isWorkerRunning(): boolean {
  const processes = execFileSync('ps', ['-A', '-o', 'ppid=,args='], { encoding: 'utf8' }).split('\n');
  return processes.some((line) => parseInt(line) === process.pid && line.includes('dist/worker.js'));
}

export async function run(): Promise<void> {
  const log = vscode.Uri.file(process.env.STAGELIGHT_BENCH_LOG ?? '');
  const isLoaded = (): boolean => vscode.window.tabGroups.activeTabGroup.activeTab?.label !== basename(log.fsPath);

  // The editor's own extensions are still starting.
  await sleep(10_000);
  await measure('Activating', 10, () => vscode.extensions.getExtension('stagelight.stagelight').activate());
  await command('stagelight.applications.focus');
  await measure('Opening a million tasks', 3000, async () => {
    await command('stagelight.openEventLog', log);
    while (!isLoaded()) await sleep(50);
  });

  await command('stagelight.close');
  await sleep(2000);
  await command('stagelight.openEventLog', log);
  await sleep(3000);
  if (!isWorkerRunning()) throw new Error('There is no reading to cancel.');
  const beganMs = performance.now();
  await command('stagelight.close');
  await eventually(() => {
    if (isWorkerRunning()) throw new Error('The worker is still running.');
  });
  console.log(`Cancelling, until the worker is gone: ${(performance.now() - beganMs).toFixed(0)} ms`);
}
