import type { Application } from '../model/application';
import type { Operator, Query } from '../model/query';
import { remembering } from '../model/remembering';
import type { StageAttempt } from '../model/stage';
import { taskDurationMs, type TaskMetric, type TaskTable } from '../model/tasks';
import { kindOf, kindSetOf, operatorKey, type Kind, type KindSet } from '../plan';
import type { Interval } from './intervals';
import { medianOf, successfulRows } from './quantiles';

/** One metric over a stage's successful tasks. All zero, with `maxRow` -1, when there are none. */
export class Spread {
  readonly min: number;
  readonly max: number;
  readonly sum: number;
  /** The row in the task table that holds the maximum. */
  readonly maxRow: number;
  private cachedMedian: number | undefined;

  constructor(
    private readonly rows: number[],
    private readonly measure: (row: number) => number,
  ) {
    let min = Infinity;
    let max = 0;
    let sum = 0;
    let maxRow = rows[0] ?? -1;
    for (let position = 0; position < rows.length; position++) {
      const value = measure(rows[position]);
      sum += value;
      if (value < min) min = value;
      if (value > max) {
        max = value;
        maxRow = rows[position];
      }
    }
    this.min = Math.min(min, max);
    this.max = max;
    this.sum = sum;
    this.maxRow = maxRow;
  }

  get median(): number {
    return (this.cachedMedian ??= medianOf(this.rows, this.measure));
  }
}

interface Extent {
  firstLaunchMs: number;
  lastLaunchMs: number;
  lastFinishMs: number;
  taskTimeMs: number;
}

function extentOf(stage: StageRun, tasks: TaskTable): Extent {
  const { taskRows } = stage.attempt;
  const durationsMs = taskRows.length > 0 ? stage.durationsMs : [];
  let firstLaunchMs = Infinity;
  let lastLaunchMs = 0;
  let lastFinishMs = 0;
  let taskTimeMs = 0;
  for (let position = 0; position < taskRows.length; position++) {
    const launchMs = tasks.launchMs[taskRows[position]];
    const durationMs = durationsMs[position];
    taskTimeMs += durationMs;
    if (launchMs < firstLaunchMs) firstLaunchMs = launchMs;
    if (launchMs > lastLaunchMs) lastLaunchMs = launchMs;
    if (launchMs + durationMs > lastFinishMs) lastFinishMs = launchMs + durationMs;
  }
  return { firstLaunchMs, lastLaunchMs, lastFinishMs, taskTimeMs };
}

/** `durationOf` for each row, written out since it runs for every task of the run. */
function durationsOf(stage: StageRun, { launchMs, finishMs }: TaskTable): Float64Array {
  const { taskRows, numTasks } = stage.attempt;
  // A server's stage whose tasks were not fetched has only its totals.
  if (taskRows.length === 0) return new Float64Array(numTasks).fill(stage.taskTimeMs / numTasks);
  const durationsMs = new Float64Array(taskRows.length);
  const { cutOffMs } = stage;
  for (let task = 0; task < taskRows.length; task++)
    durationsMs[task] = Math.max(0, (finishMs[taskRows[task]] || cutOffMs) - launchMs[taskRows[task]]);
  return durationsMs;
}

const rowsOf = (stage: StageRun, tasks: TaskTable): number[] => successfulRows(tasks, stage.attempt);

/** For fewer tasks, going over them again is cheaper than keeping the result. */
const LEAST_TASKS_KEPT = 10_000;
const LEAST_SPREAD_KEPT = 16;
const resultsOf = remembering<StageAttempt, Map<unknown, unknown>>(() => new Map());

/** A stage attempt that ran tasks, with the statistics that rules share. Its interval leaves out time spent queueing. */
export class StageRun implements Interval {
  readonly id: number;
  readonly startMs: number;
  readonly endMs: number;
  readonly wallMs: number;
  readonly lastLaunchMs: number;
  /** Launch to finish, summed over every task attempt. */
  readonly taskTimeMs: number;
  private readonly kinds: KindSet;
  private spreads: Map<TaskMetric, Spread> | undefined;
  private cachedDurationsMs: Float64Array | undefined;
  private cachedRows: number[] | undefined;
  private cachedSignature: string | undefined;
  private cachedLoadedRows: number[] | undefined;

  constructor(
    private readonly app: Application,
    readonly attempt: StageAttempt,
    readonly query: Query | null,
    /** The operators of `query` that ran in it, parents first. Exchanges that it reads or writes are included. */
    readonly operators: readonly Operator[],
  ) {
    const { firstLaunchMs, lastLaunchMs, lastFinishMs, taskTimeMs } = this.fromTasks(extentOf);
    this.taskTimeMs = attempt.taskRows.length > 0 ? taskTimeMs : attempt.totals.runTimeMs;
    this.kinds = kindSetOf(operators.map(kindOf));
    this.id = attempt.stageId;
    this.startMs = attempt.firstTaskLaunchedMs ?? (attempt.taskRows.length > 0 ? firstLaunchMs : app.startMs);
    this.endMs = Math.max(this.startMs, attempt.completedMs ?? (lastFinishMs || app.endMs));
    this.lastLaunchMs = Math.max(this.startMs, lastLaunchMs);
    this.wallMs = this.endMs - this.startMs;
  }

  /** Its successful tasks, as rows in the task table. */
  get rows(): number[] {
    return (this.cachedRows ??= this.fromTasks(rowsOf));
  }

  /** Of every attempt, since failed and killed ones took a core too. */
  get durationsMs(): Readonly<Float64Array> {
    return (this.cachedDurationsMs ??= this.fromTasks(durationsOf));
  }

  /** Runs a module-level function over the tasks. The rules, the profile and the pages share a large stage's result. */
  fromTasks<Result>(compute: (stage: StageRun, tasks: TaskTable) => Result): Result {
    if (this.attempt.taskRows.length < LEAST_TASKS_KEPT) return compute(this, this.app.tasks);
    const results = resultsOf(this.attempt);
    if (!results.has(compute)) results.set(compute, compute(this, this.app.tasks));
    return results.get(compute) as Result;
  }

  /** Equal for stages that do the same work, such as one stage in each micro-batch. */
  get signature(): string {
    this.cachedSignature ??=
      this.operators.length > 0
        ? this.operators.map(operatorKey).join('\n')
        : [this.attempt.name, ...this.attempt.rdds.map((rdd) => rdd.scope)].join('\n');
    return this.cachedSignature;
  }

  /** The successful tasks that read a row. The others are empty partitions, or splits that hold no row group. */
  get loadedRows(): number[] {
    return (this.cachedLoadedRows ??= this.rows.filter((row) => this.rowsRead(row) > 0));
  }

  rowsRead(row: number): number {
    return this.app.tasks.shuffleReadRecords[row] + this.app.tasks.inputRecords[row];
  }

  /** Python's own CPU time and memory are missing from the task metrics. */
  get runsPython(): boolean {
    if (this.operatorOf('python')) return true;
    // A server's JSON names no RDDs, so there the call site has to tell.
    return (
      this.attempt.rdds.some((rdd) => rdd.name === 'PythonRDD') || (!this.query && /\.py:\d+$/.test(this.attempt.name))
    );
  }

  /** When a task whose end was never logged stops: with its stage. */
  get cutOffMs(): number {
    return this.attempt.completedMs ?? this.app.endMs;
  }

  /** Launch to finish. */
  durationOf(row: number): number {
    return taskDurationMs(this.app.tasks, row, this.cutOffMs);
  }

  spread(metric: TaskMetric): Spread {
    const column = this.app.tasks[metric];
    const spread = this.spreads?.get(metric) ?? this.spreadOf((row) => column[row]);
    if (this.rows.length >= LEAST_SPREAD_KEPT) (this.spreads ??= new Map<TaskMetric, Spread>()).set(metric, spread);
    return spread;
  }

  /** Not cached: check the stage's totals first. */
  spreadOf(valueOf: (row: number) => number): Spread {
    return new Spread(this.rows, valueOf);
  }

  hasAny(kinds: KindSet): boolean {
    return (this.kinds & kinds) !== 0;
  }

  operatorsOf(...kinds: Kind[]): Operator[] {
    return this.hasAny(kindSetOf(kinds)) ? this.operators.filter((operator) => kinds.includes(kindOf(operator))) : [];
  }

  /** The first of its operators of one of these kinds. */
  operatorOf(...kinds: Kind[]): Operator | undefined {
    return this.operatorsOf(...kinds).at(0);
  }
}
