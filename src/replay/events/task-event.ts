import { LOCALITIES, TASK_METRICS, type TaskMetric } from '../../model/tasks';
import { integerOrNull, isObject, numberOf, objectOf, objectsOf, textOf, type Json } from './json';
import { Field } from './task-record';

export const FIELD_COUNT = Field.firstMetric + TASK_METRICS.length;

export const metricField = (metric: TaskMetric): number => Field.firstMetric + TASK_METRICS.indexOf(metric);

const METRIC_PATHS: Record<TaskMetric, string> = {
  runTimeMs: 'Executor Run Time',
  cpuTimeNs: 'Executor CPU Time',
  deserializeTimeMs: 'Executor Deserialize Time',
  deserializeCpuTimeNs: 'Executor Deserialize CPU Time',
  resultSerializationTimeMs: 'Result Serialization Time',
  resultBytes: 'Result Size',
  gcTimeMs: 'JVM GC Time',
  peakExecutionMemoryBytes: 'Peak Execution Memory',
  memorySpilledBytes: 'Memory Bytes Spilled',
  diskSpilledBytes: 'Disk Bytes Spilled',
  inputBytes: 'Input Metrics/Bytes Read',
  inputRecords: 'Input Metrics/Records Read',
  outputBytes: 'Output Metrics/Bytes Written',
  outputRecords: 'Output Metrics/Records Written',
  // The remote bytes are added when the event is applied.
  shuffleReadBytes: 'Shuffle Read Metrics/Local Bytes Read',
  shuffleRemoteBytes: 'Shuffle Read Metrics/Remote Bytes Read',
  shuffleReadRecords: 'Shuffle Read Metrics/Total Records Read',
  shuffleLocalBlocks: 'Shuffle Read Metrics/Local Blocks Fetched',
  shuffleRemoteBlocks: 'Shuffle Read Metrics/Remote Blocks Fetched',
  fetchWaitTimeMs: 'Shuffle Read Metrics/Fetch Wait Time',
  shuffleWriteBytes: 'Shuffle Write Metrics/Shuffle Bytes Written',
  shuffleWriteRecords: 'Shuffle Write Metrics/Shuffle Records Written',
  shuffleWriteTimeNs: 'Shuffle Write Metrics/Shuffle Write Time',
};

interface FieldSource {
  keys: string[];
  field: number;
  /** For a field that is not a number in the log: the position of its value here is what is stored. */
  choices?: readonly unknown[];
}

const source = (path: string, field: number, choices?: readonly unknown[]): FieldSource => ({
  keys: path.split('/'),
  field,
  choices,
});
const FLAG = [false, true];

/** Where each field stands in the JSON. Both the general parser and the line scanner go by this table. */
export const FIELD_SOURCES: FieldSource[] = [
  source('Event', Field.kind, [null, 'SparkListenerTaskStart', 'SparkListenerTaskEnd']),
  source('Task End Reason/Reason', Field.succeeded, [null, 'Success']),
  source('Stage ID', Field.stageId),
  source('Stage Attempt ID', Field.stageAttemptId),
  source('Task Info/Task ID', Field.taskId),
  source('Task Info/Index', Field.index),
  source('Task Info/Attempt', Field.attempt),
  source('Task Info/Launch Time', Field.launchMs),
  source('Task Info/Getting Result Time', Field.gettingResultMs),
  source('Task Info/Finish Time', Field.finishMs),
  source('Task Info/Locality', Field.locality, LOCALITIES),
  source('Task Info/Speculative', Field.speculative, FLAG),
  source('Task Info/Failed', Field.failed, FLAG),
  source('Task Info/Killed', Field.killed, FLAG),
  ...TASK_METRICS.map((metric) => source(`Task Metrics/${METRIC_PATHS[metric]}`, metricField(metric))),
];

/** What an accumulable's `Update` is to us. Those named `internal.metrics.*` repeat `Task Metrics`. */
export function accumulableRole(name: string): 'update' | 'peak' | 'ignored' {
  if (name === 'internal.metrics.peakExecutionMemory' || name === 'peakExecutionMemory') return 'peak';
  return name.startsWith('internal.metrics.') ? 'ignored' : 'update';
}

/** A task's start or end. One instance is filled again for each event, so that a million scanned ones allocate nothing. */
export class TaskEvent {
  readonly fields = new Float64Array(FIELD_COUNT);
  executorId = '';
  host = '';
  /** From `pairsStart` to `pairsEnd`, what the task added to accumulators and its executor's peaks: see `Head`. */
  pairs: Float64Array = new Float64Array(0);
  pairsStart = 0;
  pairsEnd = 0;
  texts: string[] = [];
}

/** The general parser, for any task event. */
export function readTaskEvent(json: Json, event: TaskEvent): void {
  const pairs: number[] = [];
  event.fields[Field.accumulatedPeakBytes] = 0;
  event.texts = [];
  for (const { keys, field, choices } of FIELD_SOURCES) {
    let value: unknown = json;
    for (const key of keys) value = isObject(value) ? value[key] : undefined;
    event.fields[field] = choices ? Math.max(0, choices.indexOf(value)) : numberOf(value);
  }
  const info = objectOf(json['Task Info']);
  event.executorId = textOf(info['Executor ID']);
  event.host = textOf(info.Host);
  for (const accumulable of objectsOf(info.Accumulables)) {
    const role = accumulableRole(textOf(accumulable.Name));
    const value = role === 'ignored' ? null : integerOrNull(accumulable.Update);
    if (value === null) continue;
    if (role === 'peak') event.fields[Field.accumulatedPeakBytes] = value;
    else if (numberOf(accumulable.ID) >= 0) pairs.push(numberOf(accumulable.ID), value);
  }
  for (const [name, value] of Object.entries(objectOf(json['Task Executor Metrics']))) {
    if (numberOf(value) > 0) pairs.push(~(event.texts.push(name) - 1), numberOf(value));
  }
  event.pairs = new Float64Array(pairs);
  event.pairsStart = 0;
  event.pairsEnd = pairs.length;
}
