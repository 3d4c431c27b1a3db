import type { Application } from '../../model/application';
import type { StageAttempt } from '../../model/stage';
import { schedulerDelayMs, type TaskMetric, type TaskTable } from '../../model/tasks';
import { quartilesOf } from '../../time/column-quartiles';
import { quartiles, successfulRows } from '../../time/quantiles';

export type MetricUnit = 'ms' | 'bytes' | 'count';

/** One line of Spark's Summary Metrics. */
export interface QuantileRow {
  id: string;
  label: string;
  unit: MetricUnit;
  /** Min, 25th percentile, median, 75th percentile and max; null when the run did not record it. */
  values: number[] | null;
  /** The max stands far above the median, by enough to matter. */
  outlier: boolean;
}

interface SummaryMetric {
  id: TaskMetric | 'schedulerDelayMs' | 'gettingResultTimeMs';
  label: string;
  unit: MetricUnit;
  /** As in Spark, a line is left out when the stage has none of these. */
  shownWith?: TaskMetric[];
}

const INPUT: TaskMetric[] = ['inputBytes', 'inputRecords'];
const OUTPUT: TaskMetric[] = ['outputBytes', 'outputRecords'];
const SHUFFLE_READ: TaskMetric[] = ['shuffleReadBytes', 'shuffleReadRecords'];
const SHUFFLE_WRITE: TaskMetric[] = ['shuffleWriteBytes', 'shuffleWriteRecords'];
const SPILL: TaskMetric[] = ['memorySpilledBytes', 'diskSpilledBytes'];

/** Spark's "Duration" is executor run time, not launch to finish. */
export const SUMMARY_METRICS: SummaryMetric[] = [
  { id: 'runTimeMs', label: 'Duration', unit: 'ms' },
  { id: 'gcTimeMs', label: 'GC time', unit: 'ms' },
  { id: 'inputBytes', label: 'Input size', unit: 'bytes', shownWith: INPUT },
  { id: 'inputRecords', label: 'Input records', unit: 'count', shownWith: INPUT },
  { id: 'shuffleReadBytes', label: 'Shuffle read size', unit: 'bytes', shownWith: SHUFFLE_READ },
  { id: 'shuffleReadRecords', label: 'Shuffle read records', unit: 'count', shownWith: SHUFFLE_READ },
  { id: 'shuffleRemoteBytes', label: 'Shuffle remote reads', unit: 'bytes', shownWith: SHUFFLE_READ },
  { id: 'fetchWaitTimeMs', label: 'Fetch wait time', unit: 'ms', shownWith: SHUFFLE_READ },
  { id: 'shuffleWriteBytes', label: 'Shuffle write size', unit: 'bytes', shownWith: SHUFFLE_WRITE },
  { id: 'shuffleWriteRecords', label: 'Shuffle write records', unit: 'count', shownWith: SHUFFLE_WRITE },
  { id: 'shuffleWriteTimeNs', label: 'Shuffle write time', unit: 'ms', shownWith: SHUFFLE_WRITE },
  { id: 'outputBytes', label: 'Output size', unit: 'bytes', shownWith: OUTPUT },
  { id: 'outputRecords', label: 'Output records', unit: 'count', shownWith: OUTPUT },
  { id: 'memorySpilledBytes', label: 'Spill (memory)', unit: 'bytes', shownWith: SPILL },
  { id: 'diskSpilledBytes', label: 'Spill (disk)', unit: 'bytes', shownWith: SPILL },
  { id: 'peakExecutionMemoryBytes', label: 'Peak execution memory', unit: 'bytes' },
  { id: 'schedulerDelayMs', label: 'Scheduler delay', unit: 'ms' },
  { id: 'deserializeTimeMs', label: 'Task deserialization', unit: 'ms' },
  { id: 'resultSerializationTimeMs', label: 'Result serialization', unit: 'ms' },
  { id: 'gettingResultTimeMs', label: 'Getting result time', unit: 'ms' },
];

const OUTLIER_RATIO = 3;
/** A gap between median and max below these is noise, whatever its ratio. */
const OUTLIER_GAP: Record<MetricUnit, number> = { ms: 1000, bytes: 8 * 1024 * 1024, count: 100_000 };

export function appliesTo(metric: SummaryMetric, stage: StageAttempt): boolean {
  return metric.shownWith?.some((name) => stage.totals[name] > 0) ?? true;
}

/** Reads a metric by task row, in the metric's unit; null when the run did not record it. */
export function metricReader(app: Application, { id }: SummaryMetric): ((row: number) => number) | null {
  const { tasks, recorded } = app;
  if (id === 'schedulerDelayMs') return (row) => schedulerDelayMs(tasks, row);
  if (id === 'peakExecutionMemoryBytes' && !recorded.taskPeakMemory) return null;
  const column = tasks[id];
  if (id !== 'shuffleWriteTimeNs') return (row) => column[row];
  return recorded.taskShuffleWriteTime ? (row) => column[row] / 1e6 : null;
}

/** No column holds these. One is made only for a stage that would fill much of it. */
function schedulerDelayQuartiles(tasks: TaskTable, rows: number[]): number[] {
  if (rows.length < tasks.count / 16) return quartiles(rows, (row) => schedulerDelayMs(tasks, row));
  const column = new Float64Array(tasks.count);
  for (let position = 0; position < rows.length; position++)
    column[rows[position]] = schedulerDelayMs(tasks, rows[position]);
  return quartilesOf(column, rows);
}

function metricQuartiles({ tasks }: Application, { id }: SummaryMetric, rows: number[]): number[] {
  if (id === 'schedulerDelayMs') return schedulerDelayQuartiles(tasks, rows);
  const values = quartilesOf(tasks[id], rows);
  return id === 'shuffleWriteTimeNs' ? values.map((ns) => ns / 1e6) : values;
}

/** Spark's Summary Metrics over a stage attempt's successful tasks; empty when none has succeeded. */
export function quantileRows(
  app: Application,
  stage: StageAttempt,
  rows: number[] = successfulRows(app.tasks, stage),
): QuantileRow[] {
  if (rows.length === 0) return [];
  return SUMMARY_METRICS.filter((metric) => appliesTo(metric, stage)).map((metric) => {
    const values = metricReader(app, metric) && metricQuartiles(app, metric, rows);
    const [, , median = 0, , max = 0] = values ?? [];
    const outlier = max >= OUTLIER_RATIO * median && max - median >= OUTLIER_GAP[metric.unit];
    return { id: metric.id, label: metric.label, unit: metric.unit, values, outlier };
  });
}
