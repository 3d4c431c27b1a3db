import assert from 'node:assert/strict';
import fc from 'fast-check';
import { TaskStatus } from '../../src/model/tasks';
import { exportApplication } from '../../src/report/export';
import {
  applicationEnd,
  applicationStart,
  blockManagerAdded,
  EPOCH_MS,
  executorAdded,
  executorRemoved,
  jobEnd,
  jobStart,
  planNode,
  queryStart,
  replayOf,
  stageCompleted,
  stageInfo,
  stageSubmitted,
  task,
  wholeJob,
} from '../builders/events';

const begin = [applicationStart(), executorAdded('1'), blockManagerAdded('1')];
const stage = stageInfo(0, { tasks: 2 });
const running = [begin, jobStart(0, [stage]), stageSubmitted(stage)];
const counts = (row) => [
  row.numActiveTasks,
  row.numCompleteTasks ?? row.numCompletedTasks,
  row.numFailedTasks,
  row.numKilledTasks,
];

describe('tasks', () => {
  it('gives each end to its start, whatever the order of their ids', () => {
    const ids = fc.uniqueArray(fc.nat(12), { minLength: 1 });
    const orders = ids.chain((starts) => fc.tuple(fc.constant(starts), fc.shuffledSubarray(starts)));
    const property = fc.property(orders, ([starts, ends]) => {
      const eventOf = (id, which) => task(id, { durationMs: 100 + id })[which];
      const { tasks } = replayOf(
        running,
        starts.map((id) => eventOf(id, 0)),
        [...ends, ...ends, 13].map((id) => eventOf(id, 1)),
      );
      assert.deepEqual([...tasks.taskId], starts);
      assert.deepEqual(
        [...tasks.runTimeMs],
        starts.map((id) => (ends.includes(id) ? 100 + id : 0)),
      );
    });
    fc.assert(property, { seed: 20, numRuns: 300 });
  });

  it('counts each end reason as Spark does, and sums the metrics of all attempts', () => {
    const reasons = [
      { Reason: 'Success' },
      { Reason: 'TaskKilled', 'Kill Reason': 'another attempt succeeded' },
      { Reason: 'TaskCommitDenied' },
      { Reason: 'FetchFailed', 'Block Manager Address': { 'Executor ID': '7', Host: 'host-7' }, Message: 'closed' },
    ];
    const { stages, jobs, executors, tasks } = replayOf(
      running,
      reasons.map((reason, id) => task(id, { reason })),
    );
    assert.deepEqual(
      [counts(stages[0]), counts(jobs[0])],
      [
        [0, 1, 1, 2],
        [0, 1, 1, 2],
      ],
    );
    assert.deepEqual([stages[0].totals.runTimeMs, executors[0].failedTasks], [400, 1]);
    assert.equal(tasks.failures.get(1).message, 'another attempt succeeded');
    assert.deepEqual([tasks.failures.get(3).blamedExecutorId, tasks.failures.get(3).blamedHost], ['7', 'host-7']);
  });

  it('adds a failure and the duration again for a resubmitted task, and nothing else', () => {
    const [, again] = task(0, { reason: { Reason: 'Resubmitted' } });
    const { stages, executors, tasks } = replayOf(running, task(0), again);
    assert.deepEqual([counts(stages[0]), stages[0].totals.runTimeMs], [[0, 1, 1, 0], 100]);
    assert.equal(executors[0].totalDurationMs, 200);
    assert.deepEqual(
      [tasks.count, tasks.status[0], tasks.failures.get(0).reason],
      [1, TaskStatus.SUCCESS, 'Resubmitted'],
    );
  });

  it('lets an ended stage absorb its running tasks, but not those that start afterwards', () => {
    const [start, end] = task(0);
    const { stages, jobs, executors } = replayOf(running, start, stageCompleted(stage), jobEnd(0), end, task(1));
    assert.deepEqual([stages[0].numCompleteTasks, jobs[0].numCompletedTasks, stages[0].totals.runTimeMs], [1, 1, 100]);
    assert.deepEqual([stages[0].taskRows.length, executors[0].completedTasks], [2, 2]);
  });

  it('counts distinct indices apart from successes', () => {
    const { stages } = replayOf(running, task(0, { index: 0 }), task(1, { index: 0 }));
    assert.deepEqual([stages[0].numCompleteTasks, stages[0].numCompletedIndices], [2, 1]);
  });

  it('derives shuffle bytes and the time spent getting the result', () => {
    const [start, end] = task(0, {
      metrics: { 'Shuffle Read Metrics': { 'Local Bytes Read': 3, 'Remote Bytes Read': 4 } },
    });
    end['Task Info']['Getting Result Time'] = EPOCH_MS + 70;
    const { tasks } = replayOf(running, start, end);
    assert.deepEqual(
      [tasks.shuffleReadBytes[0], tasks.shuffleRemoteBytes[0], tasks.gettingResultTimeMs[0]],
      [7, 4, 30],
    );
  });

  it('takes peak memory from the accumulables in Spark 2', () => {
    const [start, end] = task(0);
    end['Task Info'].Accumulables = [{ ID: 9, Name: 'internal.metrics.peakExecutionMemory', Update: 4096 }];
    assert.equal(replayOf(running, start, end).stages[0].totals.peakExecutionMemoryBytes, 4096);
  });

  it('reads a task of Spark 1.6, which lacks the later fields', () => {
    const metrics = { 'Host Name': 'host-1', 'Input Metrics': { 'Data Read Method': 'Hadoop', 'Bytes Read': 8 } };
    const [start, end] = task(0, { metrics });
    for (const event of [start, end]) delete event['Task Info'].Killed;
    end['Task Info'].Accumulables = [{ ID: 1, Name: 'peakExecutionMemory', Update: '512', Value: '512' }];
    const { stages, tasks } = replayOf(running, start, end);
    const { inputBytes, peakExecutionMemoryBytes, cpuTimeNs } = stages[0].totals;
    assert.deepEqual(
      [tasks.status[0], inputBytes, peakExecutionMemoryBytes, cpuTimeNs],
      [TaskStatus.SUCCESS, 8, 512, 0],
    );
  });

  it('shows no negative figure for events without their counterparts', () => {
    const [, endWithoutStart] = task(0);
    const application = replayOf(
      running,
      executorRemoved('9', 5),
      endWithoutStart,
      jobEnd(4),
      task(1, { stage: 8 }),
      applicationEnd(),
    );
    assert.deepEqual(
      [counts(application.stages[0]), counts(application.jobs[0])],
      [
        [0, 1, 0, 0],
        [0, 1, 0, 0],
      ],
    );
    assert.deepEqual(
      application.executors.map(({ id, activeTasks }) => [id, activeTasks]),
      [['1', 0]],
    );
    assert.deepEqual([application.jobs[0].status, application.stages.length], ['RUNNING', 1]);
    assert.match(application.notices[0], /1 task end without a start/);
  });

  it('lets ends stand for starts that Spark was told not to log', () => {
    const properties = { 'spark.eventLog.excludedPatterns': 'SparkListenerTaskStart' };
    const { stages, tasks } = replayOf(applicationStart({ properties }), running.slice(1), task(0)[1]);
    assert.deepEqual([tasks.count, stages[0].totals.runTimeMs], [1, 100]);
  });
});

describe('stages and jobs', () => {
  it('keeps two attempts of one stage apart', () => {
    const retry = stageInfo(0, { attempt: 1, tasks: 1 });
    const { stages, jobs } = replayOf(
      running,
      task(0),
      stageCompleted(stage, { error: 'FetchFailed' }),
      stageSubmitted(retry),
      task(1, { attempt: 1, durationMs: 7 }),
      stageCompleted(retry),
      jobEnd(0),
    );
    const rows = stages.map(({ attemptId, status, numTasks, totals }) => [
      attemptId,
      status,
      numTasks,
      totals.runTimeMs,
    ]);
    assert.deepEqual(rows, [
      [0, 'FAILED', 2, 100],
      [1, 'COMPLETE', 1, 7],
    ]);
    assert.deepEqual([jobs[0].numFailedStages, jobs[0].numCompletedStages], [1, 1]);
  });

  it('skips the stages that a job never ran, and links them to the stage whose output they stand for', () => {
    const reused = stageInfo(1, { tasks: 5, rdds: [{ 'RDD ID': 0 }] });
    const { stages, jobs } = replayOf(begin, wholeJob(0), jobStart(1, [reused]), jobEnd(1));
    assert.deepEqual([stages[1].status, stages[1].reusedStageId], ['SKIPPED', 0]);
    assert.deepEqual([jobs[1].numSkippedStages, jobs[1].numSkippedTasks], [1, 5]);
  });

  it('keeps a finished stage that a later job lists again, where Spark blanks it', () => {
    const listed = stageInfo(0, { 'Completion Time': EPOCH_MS });
    const application = replayOf(begin, wholeJob(0), jobStart(1, [listed]), jobEnd(1));
    assert.deepEqual([application.stages[0].status, application.stages[0].totals.runTimeMs], ['COMPLETE', 100]);
    assert.deepEqual([application.jobs[1].numTasks, application.jobs[1].numSkippedStages], [0, 1]);
    const [row] = exportApplication(application).stages;
    assert.deepEqual([row.status, row.executorRunTime, 'taskSummary' in row], ['COMPLETE', 100, true]);
  });

  it("keeps only the job's settings that differ from those at launch", () => {
    const atLaunch = { 'spark.executor.cores': '4', 'spark.sql.shuffle.partitions': '200', 'spark.my.password': 'a' };
    const properties = {
      ...atLaunch,
      'spark.sql.shuffle.partitions': '8',
      'spark.job.description': 'load',
      other: 'x',
    };
    const { jobs } = replayOf(applicationStart({ properties: atLaunch }), wholeJob(0, [1], { properties }));
    assert.deepEqual([jobs[0].configOverrides, jobs[0].description], [{ 'spark.sql.shuffle.partitions': '8' }, 'load']);
  });
});

describe('executors', () => {
  it('keeps the lifetime, the reason for removal and the peaks, but no task that ends afterwards', () => {
    const [start, end] = task(1);
    const sampled = {
      Event: 'SparkListenerStageExecutorMetrics',
      'Executor ID': '1',
      'Executor Metrics': { JVMHeapMemory: 9 },
    };
    const peaks = { JVMHeapMemory: 5, DirectPoolMemory: 2, ProcessTreeJVMRSSMemory: 0 };
    const {
      executors: [executor],
      recorded,
    } = replayOf(running, task(0, { peaks }), start, executorRemoved('1', 50, 'exit 137'), end, sampled);
    assert.deepEqual(
      [executor.isActive, executor.removedMs, executor.removalReason],
      [false, EPOCH_MS + 50, 'exit 137'],
    );
    assert.deepEqual([executor.totalTasks, executor.completedTasks], [2, 1]);
    assert.deepEqual(executor.peakMetrics, { JVMHeapMemory: 9, DirectPoolMemory: 2 });
    assert.deepEqual([recorded.heapSamples, recorded.processTreeMetrics], [true, false]);
  });

  it('keeps a lost executor whose block manager registers again, where Spark blanks it', () => {
    const application = replayOf(running, task(0), executorRemoved('1', 50), blockManagerAdded('1', 60));
    assert.deepEqual([application.executors[0].removalReason, application.executors[0].totalTasks], ['lost', 1]);
    const [row] = exportApplication(application).executors;
    assert.deepEqual([row.isActive, row.totalTasks, row.totalCores], [false, 1, 4]);
  });

  it('marks excluded executors, under the old names of the events too', () => {
    const event = (name, fields) => ({ Event: `org.apache.spark.scheduler.SparkListener${name}`, ...fields });
    const { executors } = replayOf(
      begin,
      executorAdded('2'),
      executorAdded('3'),
      event('NodeBlacklisted', { hostId: 'host-1' }),
      event('ExecutorExcluded', { executorId: '2' }),
      event('ExecutorUnexcluded', { executorId: '2' }),
    );
    assert.deepEqual(
      executors.map(({ excluded }) => excluded),
      [true, false, false],
    );
  });
});

describe('cached RDDs', () => {
  const level = (memory, disk) => ({ 'Use Memory': memory, 'Use Disk': disk, Replication: 1 });
  const cached = stageInfo(0, {
    rdds: [{ 'RDD ID': 3, Name: 'orders', 'Storage Level': level(true, true), 'Number of Partitions': 2 }],
  });
  const block = (id, storageLevel, memory, disk) => ({
    Event: 'SparkListenerBlockUpdated',
    'Block Updated Info': {
      'Block Manager ID': { 'Executor ID': '1' },
      'Block ID': id,
      'Storage Level': storageLevel,
      'Memory Size': memory,
      'Disk Size': disk,
    },
  });

  it('knows no sizes without block updates', () => {
    const {
      cachedRdds: [rdd],
      recorded,
    } = replayOf(begin, stageSubmitted(cached));
    assert.deepEqual([rdd.name, rdd.stageIds, rdd.stored, recorded.blockUpdates], ['orders', [0], null, false]);
  });

  it('follows blocks to disk, and remembers what an unpersisted RDD held', () => {
    const {
      cachedRdds: [rdd],
      executors: [executor],
    } = replayOf(
      begin,
      stageSubmitted(cached),
      block('rdd_3_0', level(true, false), 100, 0),
      block('rdd_3_1', level(true, false), 50, 0),
      block('rdd_3_0', level(false, true), 100, 40),
      block('broadcast_0_piece0', level(true, false), 7, 0),
      block('broadcast_1_piece0', level(true, false), 9, 0),
      block('broadcast_1_piece0', { ...level(true, false), Replication: 0 }, 9, 0),
      block('shuffle_0_0_0.data', level(false, true), 0, 999),
      { Event: 'SparkListenerUnpersistRDD', 'RDD ID': 3 },
    );
    const held = { partitions: 2, memoryBytes: 50, diskBytes: 40 };
    assert.deepEqual([rdd.unpersisted, rdd.stored], [true, { ...held, byExecutor: [{ executorId: '1', ...held }] }]);
    assert.deepEqual([executor.memoryUsedBytes, executor.peakMemoryUsedBytes, executor.diskUsedBytes], [7, 150, 0]);
  });
});

describe('the application', () => {
  it('runs to the latest time in any event when it has no end', () => {
    const { startMs, endMs, complete, partial, exitCode } = replayOf(
      running,
      task(0, { durationMs: 9000 }),
      executorRemoved('1', 8000),
    );
    assert.deepEqual([endMs - startMs, complete, partial, exitCode], [9000, false, false, null]);
  });

  it('is a partial view when it has no start', () => {
    const application = replayOf(task(5, { stage: 2, launchMs: 1000 })[1], task(6, { stage: 2, launchMs: 2000 }));
    assert.deepEqual([application.partial, application.endMs - application.startMs], [true, 1100]);
    assert.deepEqual(
      application.stages.map(({ stageId, taskRows }) => [stageId, taskRows.length]),
      [[2, 2]],
    );
    assert.match(application.notices[0], /no application start/);
  });

  it("marks Photon's zeros as not recorded", () => {
    const metrics = { 'Shuffle Write Metrics': { 'Shuffle Bytes Written': 10, 'Shuffle Write Time': 0 } };
    const flags = ({ recorded }) => [recorded.taskPeakMemory, recorded.taskShuffleWriteTime];
    assert.deepEqual(flags(replayOf(running, queryStart(0, planNode('PhotonAgg')), task(0, { metrics }))), [
      false,
      false,
    ]);
    assert.deepEqual(flags(replayOf(running, queryStart(0, planNode('Range')), task(0))), [true, true]);
  });

  it('takes keys such as __proto__ for ordinary ones', () => {
    const line = '{"Event":"SparkListenerEnvironmentUpdate","Spark Properties":{"__proto__":"x"}}';
    assert.deepEqual(Object.entries(replayOf(line).environment.spark), [['__proto__', 'x']]);
  });

  it("sums a micro-batch over its sources, and keeps the stream's failure", () => {
    const event = (name, fields) => ({
      Event: `org.apache.spark.sql.streaming.StreamingQueryListener$Query${name}Event`,
      ...fields,
    });
    const ids = { id: 'a', runId: 'b', name: 'feed' };
    const sources = [
      { description: 'Kafka', numInputRows: 3, inputRowsPerSecond: 'NaN', processedRowsPerSecond: 1.5 },
      { description: 'Rate', numInputRows: 4, inputRowsPerSecond: 'NaN', processedRowsPerSecond: 2 },
    ];
    const progress = {
      ...ids,
      batchId: 0,
      timestamp: new Date(EPOCH_MS).toISOString(),
      durationMs: { triggerExecution: 2000 },
      sources,
    };
    const {
      streams: [stream],
      endMs,
    } = replayOf(
      begin,
      event('Started', ids),
      event('Progress', { progress }),
      event('Terminated', { ...ids, exception: 'boom' }),
    );
    const [batch] = stream.batches;
    assert.deepEqual(
      [batch.inputRows, batch.inputRowsPerSecond, batch.processedRowsPerSecond, batch.watermarkMs],
      [7, null, 3.5, null],
    );
    assert.deepEqual([stream.sources, stream.exception, endMs], [['Kafka', 'Rate'], 'boom', EPOCH_MS + 2000]);
  });
});
