// One timed run of each side, from a cold process.
import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { startHistoryServer } from '../scripts/history-server.mjs';

const cli = join(import.meta.dirname, '..', 'dist', 'cli.js');
const peakReporter = join(import.meta.dirname, 'report-peak.cjs');

/** The whole process of a `stagelight` command, from its start to its exit. */
export function measureStagelight(node, command, log) {
  const began = performance.now();
  const { status, stderr, output } = spawnSync(node, ['--require', peakReporter, cli, command, log], {
    encoding: 'utf8',
    maxBuffer: Infinity,
    // With this set, Node reads every certificate before it runs any program.
    env: { ...process.env, NODE_EXTRA_CA_CERTS: undefined },
    stdio: ['ignore', 'pipe', 'pipe', 'pipe'],
  });
  const seconds = (performance.now() - began) / 1000;
  if (status !== 0) throw new Error(`stagelight ${command} failed on ${log}: ${stderr}`);
  const { maxRSS, userCPUTime, systemCPUTime } = JSON.parse(output[3]);
  return { seconds, peakBytes: maxRSS * 1024, cpuSeconds: (userCPUTime + systemCPUTime) / 1e6 };
}

/** Only Linux tells another process's peak. */
function peakBytesOf(pid) {
  if (process.platform !== 'linux') return NaN;
  return 1024 * Number(/VmHWM:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1]);
}

/** The first request for the stages, to a server that has started and has listed the log. */
export async function measureHistoryServer(log) {
  const server = await startHistoryServer(dirname(log));
  try {
    const [{ id, attempts }] = await server.get('applications');
    const began = performance.now();
    await server.get(['applications', id, attempts[0].attemptId, 'stages'].filter(Boolean).join('/'));
    return { seconds: (performance.now() - began) / 1000, peakBytes: peakBytesOf(server.pid) };
  } finally {
    await server.stop();
  }
}
