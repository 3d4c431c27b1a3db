import { countUpTo } from './select';

export const TASK_METRICS = [
  'runTimeMs',
  'cpuTimeNs',
  'deserializeTimeMs',
  'deserializeCpuTimeNs',
  'resultSerializationTimeMs',
  'resultBytes',
  'gcTimeMs',
  'peakExecutionMemoryBytes',
  'memorySpilledBytes',
  'diskSpilledBytes',
  'inputBytes',
  'inputRecords',
  'outputBytes',
  'outputRecords',
  /** Local plus remote. */
  'shuffleReadBytes',
  'shuffleRemoteBytes',
  'shuffleReadRecords',
  'shuffleLocalBlocks',
  'shuffleRemoteBlocks',
  'fetchWaitTimeMs',
  'shuffleWriteBytes',
  'shuffleWriteRecords',
  'shuffleWriteTimeNs',
] as const;

export type TaskMetric = (typeof TASK_METRICS)[number];
export type TaskMetrics = Record<TaskMetric, number>;

/** The values of the `status` column. */
export const TaskStatus = { RUNNING: 0, SUCCESS: 1, FAILED: 2, KILLED: 3 } as const;
export const TASK_STATUS_NAMES = ['RUNNING', 'SUCCESS', 'FAILED', 'KILLED'] as const;

/** The `locality` column indexes this list. */
export const LOCALITIES = ['PROCESS_LOCAL', 'NODE_LOCAL', 'NO_PREF', 'RACK_LOCAL', 'ANY'] as const;

export interface TaskFailure {
  /** Spark's `Task End Reason`, such as `ExceptionFailure`, `FetchFailed` or `TaskKilled`. */
  reason: string;
  /** The exception's class, for `ExceptionFailure`. */
  className: string | null;
  /** The description, kill reason or loss reason. A Python traceback is in here. */
  message: string;
  stackTrace: string | null;
  /** The executor that was lost, or that could not serve a fetch. */
  blamedExecutorId: string | null;
  blamedHost: string | null;
}

/** One row a task attempt. Columns may be longer than `count`. */
export interface TaskTable extends Record<TaskMetric, Float64Array> {
  count: number;
  taskId: Float64Array;
  /** Position within its stage attempt. */
  index: Int32Array;
  attempt: Int32Array;
  /** Index into `Application.executors`. */
  executor: Int32Array;
  status: Uint8Array;
  locality: Uint8Array;
  speculative: Uint8Array;
  launchMs: Float64Array;
  /** 0 while running. */
  finishMs: Float64Array;
  gettingResultTimeMs: Float64Array;
  /** By row. A successful task whose output was lost later has `Resubmitted` here. */
  failures: Map<number, TaskFailure>;
}

/** Parsed, because V8 gives an object that is built key by key a dictionary, which is ten times as large. */
const ZEROS = JSON.parse(`{${TASK_METRICS.map((metric) => `"${metric}":0`).join()}}`) as TaskMetrics;

export function zeroTaskMetrics(): TaskMetrics {
  return { ...ZEROS };
}

export function createTaskTable(capacity: number): TaskTable {
  const metrics = Object.fromEntries(TASK_METRICS.map((metric) => [metric, new Float64Array(capacity)]));
  return {
    count: 0,
    taskId: new Float64Array(capacity),
    index: new Int32Array(capacity),
    attempt: new Int32Array(capacity),
    executor: new Int32Array(capacity),
    status: new Uint8Array(capacity),
    locality: new Uint8Array(capacity),
    speculative: new Uint8Array(capacity),
    launchMs: new Float64Array(capacity),
    finishMs: new Float64Array(capacity),
    gettingResultTimeMs: new Float64Array(capacity),
    failures: new Map(),
    ...(metrics as Record<TaskMetric, Float64Array>),
  };
}

/** Copying touches every page of the old columns, so a table grows to what is expected of it, within these factors. */
const GROWTH = { least: 2, most: 64, margin: 1.5 };
/** By then enough of a compressed log has been read to tell how many tasks it has. */
const FIRST_ROWS = 16_384;

/** Appends a row of zeros and returns it. Columns are replaced as they grow, so do not hold one across a call. */
export function addTaskRow(tasks: TaskTable, expectedRows: number = 0): number {
  if (tasks.count === tasks.taskId.length) growTable(tasks, expectedRows);
  return tasks.count++;
}

function growTable(tasks: TaskTable, expectedRows: number): void {
  const planned = Math.min(Math.ceil(GROWTH.margin * expectedRows) || 0, GROWTH.most * tasks.count);
  const grown = createTaskTable(Math.max(FIRST_ROWS, GROWTH.least * tasks.count, planned));
  for (const [name, column] of Object.entries(grown)) {
    if (!ArrayBuffer.isView(column)) continue;
    (column as Float64Array).set(tasks[name as TaskMetric]);
    Object.assign(tasks, { [name]: column });
  }
}

/** A view of the rows so far, which stays as long as it is while the table grows. */
export function filledPart(tasks: TaskTable): TaskTable {
  const columns = Object.entries(tasks).flatMap(([name, column]) =>
    ArrayBuffer.isView(column) ? [[name, (column as Float64Array).subarray(0, tasks.count)]] : [],
  );
  return { ...tasks, ...(Object.fromEntries(columns) as Partial<TaskTable>) };
}

/** Spark counts these ends as kills, and every other one but a success as a failure. */
export const isKill = ({ reason }: TaskFailure): boolean => reason === 'TaskKilled' || reason === 'TaskCommitDenied';

/** The rows that Spark counts as failed: those that succeeded and then lost their output are among them. */
export function failedRows({ failures }: TaskTable): number[] {
  return [...failures].flatMap(([row, failure]) => (isKill(failure) ? [] : [row]));
}

/** In the stage's order. Failures are few, so each is looked for among a large stage's rows, which ascend. */
export function rowsWithFailures({ failures }: TaskTable, { taskRows }: { taskRows: number[] }): number[] {
  if (taskRows.length <= 16 * failures.size) return taskRows.filter((row) => failures.has(row));
  return [...failures.keys()].filter((row) => taskRows[countUpTo(taskRows, row) - 1] === row).sort((a, b) => a - b);
}

/** Launch to finish; a running task counts up to `applicationEndMs`. */
export function taskDurationMs(tasks: TaskTable, row: number, applicationEndMs: number): number {
  return Math.max(0, (tasks.finishMs[row] || applicationEndMs) - tasks.launchMs[row]);
}

export function schedulerDelayMs(tasks: TaskTable, row: number): number {
  if (tasks.finishMs[row] === 0) return 0;
  const accountedMs =
    tasks.runTimeMs[row] +
    tasks.deserializeTimeMs[row] +
    tasks.resultSerializationTimeMs[row] +
    tasks.gettingResultTimeMs[row];
  return Math.max(0, tasks.finishMs[row] - tasks.launchMs[row] - accountedMs);
}
