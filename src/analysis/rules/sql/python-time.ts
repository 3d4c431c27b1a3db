// How much of a stage's time went to Python. No metric says: Python's CPU time is missing from the task metrics, and
// Spark's "time to run Python workers" runs on while the JVM reads and computes their input.
import type { Operator } from '../../../model/query';
import type { TaskMetrics } from '../../../model/tasks';
import { inputsOf, measure, nodeAs, outputRows } from '../../../plan';
import type { RunContext } from '../../run-context';
import type { StageRun } from '../../../time/stage-run';

/** The least that pickling a row, calling a function on it and pickling the result costs. */
const LEAST_MS_PER_ROW = 0.001;
/** Less task time than this shows the JVM warming up more than it shows the machine. */
const LEAST_REFERENCE_MS = 3000;

/** How much of a stage must be Python's beyond doubt. */
const LEAST_SHOWN_SHARE = 0.3;

type Timings = Pick<TaskMetrics, 'runTimeMs' | 'cpuTimeNs' | 'gcTimeMs' | 'fetchWaitTimeMs'>;

/** Time in which the JVM ran no code of the task: it waited for Python, for storage, or for a core. */
export function waitMs(metrics: Timings): number {
  return Math.max(0, metrics.runTimeMs - metrics.cpuTimeNs / 1e6 - metrics.gcTimeMs - metrics.fetchWaitTimeMs);
}

export function waitShare({ attempt: { totals } }: StageRun): number {
  // A log with no CPU times would make every task look idle.
  return totals.cpuTimeNs > 0 ? waitMs(totals) / Math.max(1, totals.runTimeMs) : 0;
}

/** The Python operator that ran longest in a stage. */
function mainPythonOperator(stage: StageRun): Operator | undefined {
  const pythonMs = (operator: Operator): number => measure(operator, 'pythonMs') ?? 0;
  return stage.operatorsOf('python').sort((a, b) => pythonMs(b) - pythonMs(a))[0];
}

/** Waiting for each millisecond of CPU time, in the run's stages without Python. Null when they are too short. */
function waitPerCpuInJvmStages({ stages }: RunContext): number | null {
  let [waitedMs, cpuMs] = [0, 0];
  for (const { runsPython, attempt } of stages) {
    if (runsPython || attempt.totals.cpuTimeNs === 0) continue;
    waitedMs += waitMs(attempt.totals);
    cpuMs += attempt.totals.cpuTimeNs / 1e6;
  }
  return waitedMs + cpuMs >= LEAST_REFERENCE_MS ? waitedMs / cpuMs : null;
}

/** The same while the stage's own tasks were unpacked, which needs no Python either. */
function waitPerCpuInUnpacking({ attempt: { totals } }: StageRun): number | null {
  const cpuMs = totals.deserializeCpuTimeNs / 1e6;
  return cpuMs > 0 ? Math.max(0, totals.deserializeTimeMs - cpuMs) / cpuMs : null;
}

/**
 * The share of a stage's task time that it waited for Python. A busy machine or slow storage makes the JVM wait too,
 * so it is zero unless the waiting far exceeds that of the run's other work, or the rows sent account for much of it.
 */
function pythonShare(stage: StageRun, operator: Operator, rows: number | null, context: RunContext): number {
  const { totals } = stage.attempt;
  const cpuMs = totals.cpuTimeNs / 1e6;
  const waitedMs = Math.min(waitMs(totals), measure(operator, 'pythonMs') ?? Infinity);
  if (cpuMs === 0 || waitedMs === 0) return 0;
  const waitPerCpu = context.shared(waitPerCpuInJvmStages) ?? waitPerCpuInUnpacking(stage);
  const startMs = measure(operator, 'pythonStartMs') ?? 0;
  const excessShare = waitPerCpu === null ? 0 : (waitedMs - startMs - waitPerCpu * cpuMs) / totals.runTimeMs;
  // Both are CPU time, which other load does not change.
  const leastMs = nodeAs(operator, 'python')?.style === 'row' ? (rows ?? 0) * LEAST_MS_PER_ROW : 0;
  return Math.max(excessShare, leastMs / (leastMs + cpuMs)) >= LEAST_SHOWN_SHARE ? waitedMs / totals.runTimeMs : 0;
}

export interface PythonTime {
  operator: Operator;
  /** Those sent to it. */
  rows: number | null;
  /** Of the stage's task time. */
  share: number;
}

/** Null for a stage with no Python operator. */
export function pythonTimeOf(stage: StageRun, context: RunContext): PythonTime | null {
  const operator = mainPythonOperator(stage);
  if (!operator || !stage.query) return null;
  const rows = outputRows(stage.query.plan, inputsOf(stage.query.plan, operator)[0]);
  return { operator, rows, share: pythonShare(stage, operator, rows, context) };
}
