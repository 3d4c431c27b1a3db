// Task starts and ends, counted as Spark's AppStatusListener counts them.
import { checkLimit } from '../../log/limits';
import { addTaskRow, createTaskTable, isKill, TASK_METRICS, TaskStatus, type TaskFailure } from '../../model/tasks';
import { liveRow, raisePeak, type Executors } from './executors';
import { RunningRows } from './running-rows';
import type { Scheduler, StageState } from './scheduler';
import { metricField, type TaskEvent } from '../events/task-event';
import { Field } from '../events/task-record';

const PEAK_MEMORY = metricField('peakExecutionMemoryBytes');
const GC_TIME = metricField('gcTimeMs');
const INPUT_BYTES = metricField('inputBytes');
const SHUFFLE_READ_BYTES = metricField('shuffleReadBytes');
const SHUFFLE_REMOTE_BYTES = metricField('shuffleRemoteBytes');
const SHUFFLE_WRITE_BYTES = metricField('shuffleWriteBytes');

/** Stands for the row of a running task whose stage the log never mentions. */
const NO_ROW = -1;

type Outcome = 'completed' | 'killed' | 'failed';

function outcomeOf(failure: TaskFailure | null): Outcome {
  if (!failure) return 'completed';
  return isKill(failure) ? 'killed' : 'failed';
}

export class Tasks {
  readonly table = createTaskTable(0);
  /** Set when starts are known to be missing from the log, so that an end must stand for both. */
  lenient = true;
  fractionRead = 1;
  endsWithoutStart = 0;
  /** Tasks of a stage that the log never mentions. */
  withoutStage = 0;
  latestMs = 0;
  earliestMs = Infinity;
  private metricColumns: Float64Array[] = [];
  private readonly runningRows = new RunningRows(this.table);
  /** By task id, up to `indexedRows`. Filled only when an executor's loss resubmits tasks. */
  private readonly rowsById = new Map<number, number>();
  private indexedRows = 0;

  constructor(
    private readonly scheduler: Scheduler,
    private readonly executors: Executors,
  ) {}

  onStart(event: TaskEvent): void {
    const { fields } = event;
    const launchMs = fields[Field.launchMs];
    if (launchMs > this.latestMs) this.latestMs = launchMs;
    if (launchMs < this.earliestMs && launchMs > 0) this.earliestMs = launchMs;

    const executorState = this.executors.mention(event.executorId, event.host);
    const executor = liveRow(executorState);
    if (executor) {
      executor.totalTasks++;
      executor.activeTasks++;
    }

    let state = this.scheduler.findStage(fields[Field.stageId], fields[Field.stageAttemptId]);
    if (this.lenient) state ??= this.scheduler.assumeStage(fields[Field.stageId], fields[Field.stageAttemptId]);
    if (!state) this.withoutStage++;
    this.runningRows.add(fields[Field.taskId], state ? this.addRow(event, state, executorState.index) : NO_ROW);
    if (!state?.live) return;
    const { stage } = state;
    stage.numActiveTasks++;
    if (launchMs < (stage.firstTaskLaunchedMs ?? Infinity) && launchMs > 0) stage.firstTaskLaunchedMs = launchMs;
    for (const { job } of state.jobs) job.numActiveTasks++;
  }

  /** `failure` is null for a success. */
  onEnd(event: TaskEvent, failure: TaskFailure | null): void {
    const { fields } = event;
    const taskId = fields[Field.taskId];
    // `Resubmitted` is a second end for a task that had succeeded.
    const resubmitted = failure?.reason === 'Resubmitted';
    if (this.lenient && !resubmitted && this.runningRows.find(taskId) === undefined) this.onStart(event);
    if (fields[Field.finishMs] > this.latestMs) this.latestMs = fields[Field.finishMs];
    fields[SHUFFLE_READ_BYTES] += fields[SHUFFLE_REMOTE_BYTES];
    fields[PEAK_MEMORY] ||= fields[Field.accumulatedPeakBytes];

    const row = this.runningRows.take(taskId);
    if (row !== undefined && row !== NO_ROW) this.finishRow(row, fields, failure);
    else if (resubmitted) this.markResubmitted(taskId, failure);
    else if (row === undefined) this.endsWithoutStart++;

    const outcome = outcomeOf(failure);
    const state = this.scheduler.findStage(fields[Field.stageId], fields[Field.stageAttemptId]);
    if (state?.live) {
      if (row !== undefined) {
        for (let metric = 0; metric < state.totals.length; metric++) {
          state.totals[metric] += fields[Field.firstMetric + metric];
        }
      }
      countInStage(state, fields[Field.index], outcome, resubmitted);
      this.scheduler.afterTaskEnd(state);
    }
    this.countInExecutor(event, outcome, resubmitted);
  }

  private addRow({ fields }: TaskEvent, { stage }: StageState, executorIndex: number): number {
    const { table } = this;
    checkLimit('tasks', table.count + 1);
    const row = addTaskRow(table, table.count / this.fractionRead);
    if (this.metricColumns[0] !== table.runTimeMs) this.metricColumns = TASK_METRICS.map((metric) => table[metric]);
    table.taskId[row] = fields[Field.taskId];
    table.index[row] = fields[Field.index];
    table.attempt[row] = fields[Field.attempt];
    table.executor[row] = executorIndex;
    table.locality[row] = fields[Field.locality];
    table.speculative[row] = fields[Field.speculative];
    table.launchMs[row] = fields[Field.launchMs];
    stage.taskRows.push(row);
    return row;
  }

  private finishRow(row: number, fields: Float64Array, failure: TaskFailure | null): void {
    const { table, metricColumns } = this;
    const finishMs = fields[Field.finishMs];
    const gettingResultMs = fields[Field.gettingResultMs];
    table.launchMs[row] = fields[Field.launchMs];
    table.finishMs[row] = finishMs;
    if (gettingResultMs > 0) table.gettingResultTimeMs[row] = Math.max(0, finishMs - gettingResultMs);
    if (fields[Field.failed]) table.status[row] = TaskStatus.FAILED;
    else table.status[row] = fields[Field.killed] ? TaskStatus.KILLED : TaskStatus.SUCCESS;
    for (let metric = 0; metric < metricColumns.length; metric++) {
      const value = fields[Field.firstMetric + metric];
      // Pages that hold only zeros are never touched, so the system does not count them as memory in use.
      if (value !== 0) metricColumns[metric][row] = value;
    }
    if (failure) table.failures.set(row, failure);
  }

  private markResubmitted(taskId: number, failure: TaskFailure): void {
    const { table } = this;
    for (; this.indexedRows < table.count; this.indexedRows++) {
      this.rowsById.set(table.taskId[this.indexedRows], this.indexedRows);
    }
    const row = this.rowsById.get(taskId);
    if (row !== undefined && !table.failures.has(row)) table.failures.set(row, failure);
  }

  private countInExecutor(event: TaskEvent, outcome: Outcome, resubmitted: boolean): void {
    const { fields, pairs, pairsEnd } = event;
    const state = this.executors.find(event.executorId);
    const executor = state && liveRow(state);
    if (!executor) return;
    for (let at = event.pairsStart; at < pairsEnd; at += 2)
      if (pairs[at] < 0) raisePeak(state, event.texts[~pairs[at]], pairs[at + 1]);
    if (outcome === 'completed') executor.completedTasks++;
    if (outcome === 'failed') executor.failedTasks++;
    executor.totalDurationMs += Math.max(0, fields[Field.finishMs] - fields[Field.launchMs]);
    if (resubmitted) return;
    executor.activeTasks--;
    executor.totalGcTimeMs += fields[GC_TIME];
    executor.totalInputBytes += fields[INPUT_BYTES];
    executor.totalShuffleReadBytes += fields[SHUFFLE_READ_BYTES];
    executor.totalShuffleWriteBytes += fields[SHUFFLE_WRITE_BYTES];
  }
}

function countInStage(state: StageState, index: number, outcome: Outcome, resubmitted: boolean): void {
  const { stage } = state;
  if (!resubmitted) stage.numActiveTasks--;
  if (outcome === 'failed') stage.numFailedTasks++;
  else if (outcome === 'killed') stage.numKilledTasks++;
  else {
    stage.numCompleteTasks++;
    if (state.completedIndices.add(index)) stage.numCompletedIndices++;
  }
  for (const { job } of state.jobs) {
    if (!resubmitted) job.numActiveTasks--;
    if (outcome === 'failed') job.numFailedTasks++;
    else if (outcome === 'killed') job.numKilledTasks++;
    else job.numCompletedTasks++;
  }
}
