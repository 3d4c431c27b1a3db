import type { Operator } from '../../model/query';
import type { TaskMetric } from '../../model/tasks';
import { isKind, operatorIdentity } from '../../plan';
import type { Run } from '../../time/run';
import type { StageRun } from '../../time/stage-run';
import { planOutline } from './plan-changes';
import { withoutDates } from './traits';

/** What all the attempts of a stage were given to do, which a busy machine leaves alone, and what that took. */
export interface StageWork {
  /** Equal for the same operators and expressions. */
  plan: number;
  /** Read, shuffled and written. */
  rows: number[];
  /** Read, shuffled, written and spilled. */
  bytes: number[];
  tasks: number;
  failedTasks: number;
  rowsOfLargestTask: number;
  taskMs: number;
  /** CPU time. The log lacks Python's, so there it is the time that tasks ran, less GC and shuffle waits. */
  effortMs: number;
  /** It runs Python or an RDD's functions, whose code no plan shows. */
  hidesCode: boolean;
}

/** Dates, ids and the addresses of objects differ in every run. */
const ACCIDENTS = /@[\da-f]+|0x[\da-f]+|\d+/g;

/** FNV-1a. The plans of a long run are too large to pass between processes. */
function hashOf(text: string): number {
  let hash = 0x811c9dc5;
  for (let position = 0; position < text.length; position++)
    hash = Math.imul(hash ^ text.charCodeAt(position), 0x01000193);
  return hash;
}

function planOf(operators: readonly Operator[]): number {
  // A scan's and a write's text holds paths, which may be new in each run. Their rows and bytes tell what changed.
  const texts = operators.map((operator) =>
    isKind(operator, 'scan', 'write')
      ? withoutDates(planOutline([operator]).join())
      : operatorIdentity(operator).replace(ACCIDENTS, ''),
  );
  return hashOf(texts.join('\n'));
}

export function workOfStage(attempts: StageRun[], { app }: Run): StageWork {
  const [first] = attempts;
  const sum = (valueOf: (stage: StageRun) => number): number =>
    attempts.reduce((total, stage) => total + valueOf(stage), 0);
  const total = (metric: TaskMetric): number =>
    sum((stage) => (stage.attempt.tasksLoaded ? stage.spread(metric).sum : stage.attempt.totals[metric]));
  const cpuMs = first.runsPython ? 0 : total('cpuTimeNs') / 1e6;
  return {
    plan: planOf(first.operators),
    rows: (['inputRecords', 'shuffleReadRecords', 'shuffleWriteRecords', 'outputRecords'] as const).map(total),
    bytes: (['inputBytes', 'shuffleWriteBytes', 'outputBytes', 'diskSpilledBytes'] as const).map(total),
    tasks: first.attempt.numTasks,
    failedTasks: sum(({ attempt }) => attempt.taskRows.filter((row) => app.tasks.failures.has(row)).length),
    rowsOfLargestTask: first.spreadOf((row) => first.rowsRead(row)).max,
    taskMs: total('runTimeMs'),
    effortMs: cpuMs || Math.max(0, total('runTimeMs') - total('gcTimeMs') - total('fetchWaitTimeMs')),
    hidesCode: first.runsPython || first.operators.length === 0,
  };
}
