// Jobs and stages, counted as Spark's AppStatusListener counts them.
import type { Job, StageAttempt } from '../../model/stage';
import { TASK_METRICS, zeroTaskMetrics } from '../../model/tasks';
import type { Configuration } from './configuration';
import { IndexSet } from './index-set';
import {
  instantOrNull,
  integerOrNull,
  numberOf,
  numbersOf,
  objectOf,
  objectsOf,
  sharingTexts,
  textOrNull,
  type Json,
  type SharedText,
} from '../events/json';
import { readStage } from './stage-info';

interface JobState {
  job: Job;
  /** Spark stores an ended job again only when one of its stages has seen its last task. */
  stored: Job | null;
  completedStageIds: Set<number>;
  skippedStageIds: Set<number>;
}

export interface StageState {
  stage: StageAttempt;
  /** Whether task events still count towards it. */
  live: boolean;
  jobs: JobState[];
  /** In the order of `TASK_METRICS`. */
  totals: number[];
  completedIndices: IndexSet;
  /** Stands in for a finished stage that a later job lists again, so that this job counts it as skipped. */
  relisted: StageState | null;
}

/** Doubles from the start. A typed array would be as fast to add to, but is slow to make. */
const NO_TOTALS = TASK_METRICS.map(() => 0.5).fill(0);

function newStageState(info: Json, sharedText: SharedText): StageState {
  return {
    stage: readStage(info, sharedText),
    live: true,
    jobs: [],
    totals: NO_TOTALS.slice(),
    completedIndices: new IndexSet(),
    relisted: null,
  };
}

function snapshotJob({ job, completedStageIds, skippedStageIds }: JobState): Job {
  return {
    ...job,
    numActiveTasks: Math.max(0, job.numActiveTasks),
    numCompletedStages: completedStageIds.size,
    numSkippedStages: skippedStageIds.size,
  };
}

function snapshotStage({ stage, totals }: StageState): StageAttempt {
  const named = zeroTaskMetrics();
  for (let metric = 0; metric < totals.length; metric++)
    if (totals[metric] !== 0) named[TASK_METRICS[metric]] = totals[metric];
  return {
    ...stage,
    numActiveTasks: Math.max(0, stage.numActiveTasks),
    totals: named,
  };
}

export class Scheduler {
  /** Of stages only: Spark 3.0 logs no start for a job without partitions. */
  endsWithoutStart = 0;
  private readonly jobs = new Map<number, JobState>();
  /** The attempts of each stage, which are few. */
  private readonly stages = new Map<number, StageState[]>();
  /** The jobs that have not ended, by the stages that they list. */
  private readonly runningJobsByStage = new Map<number, JobState[]>();
  /** Found or stored last. An event is nearly always of the same stage as the one before it. */
  private latest: StageState | undefined;
  private readonly sharedText = sharingTexts();

  constructor(private readonly configuration: Configuration) {}

  findStage(stageId: number, attemptId: number): StageState | undefined {
    const { latest } = this;
    if (latest?.stage.stageId === stageId && latest.stage.attemptId === attemptId) return latest;
    const attempts = this.stages.get(stageId) ?? [];
    for (let at = attempts.length - 1; at >= 0; at--)
      if (attempts[at].stage.attemptId === attemptId) return (this.latest = attempts[at]);
    return undefined;
  }

  /** For the tasks of a stage that was submitted in a part of the log that we lack. */
  assumeStage(stageId: number, attemptId: number): StageState {
    const name = `Stage ${stageId} (its submission is not in the log)`;
    const state = this.store(
      newStageState({ 'Stage ID': stageId, 'Stage Attempt ID': attemptId, 'Stage Name': name }, this.sharedText),
    );
    state.stage.status = 'ACTIVE';
    return state;
  }

  onJobStart(event: Json): Job {
    const properties = objectOf(event.Properties);
    const listed = objectsOf(event['Stage Infos']);
    const infos: Json[] = listed.length > 0 ? listed : numbersOf(event['Stage IDs']).map((id) => ({ 'Stage ID': id }));
    const unfinished = infos.filter((info) => info['Completion Time'] === undefined);
    const states = infos.map((info) => this.listStage(info));
    const last = states.toSorted((a, b) => a.stage.stageId - b.stage.stageId).at(-1);
    const job: Job = {
      id: numberOf(event['Job ID']),
      name: last?.stage.name ?? '',
      description: textOrNull(properties['spark.job.description']),
      group: textOrNull(properties['spark.jobGroup.id']),
      callSite: textOrNull(properties['callSite.short']),
      status: 'RUNNING',
      failureReason: null,
      submittedMs: instantOrNull(event['Submission Time']),
      completedMs: null,
      stageIds: states.map(({ stage }) => stage.stageId).sort((a, b) => a - b),
      queryId: integerOrNull(properties['spark.sql.execution.id']),
      streamId: textOrNull(properties['sql.streaming.queryId']),
      batchId: integerOrNull(properties['streaming.sql.batchId']),
      configOverrides: this.configuration.overrides(properties),
      numTasks: unfinished.reduce((sum, info) => sum + numberOf(info['Number of Tasks']), 0),
      numActiveTasks: 0,
      numCompletedTasks: 0,
      numFailedTasks: 0,
      numKilledTasks: 0,
      numSkippedTasks: 0,
      numCompletedStages: 0,
      numFailedStages: 0,
      numSkippedStages: 0,
    };
    const jobState: JobState = { job, stored: null, completedStageIds: new Set(), skippedStageIds: new Set() };
    this.jobs.set(job.id, jobState);
    for (const state of states) {
      const { stageId } = state.stage;
      // Unlike `push`, `concat` sets no room aside for sixteen more.
      this.runningJobsByStage.set(stageId, (this.runningJobsByStage.get(stageId) ?? []).concat(jobState));
      state.jobs = state.jobs.concat(jobState);
      state.stage.jobIds = state.stage.jobIds.concat(job.id);
      state.stage.queryId ??= job.queryId;
    }
    return job;
  }

  onJobEnd(event: Json): void {
    const state = this.jobs.get(numberOf(event['Job ID']));
    if (!state || state.stored) return;
    const { job } = state;
    for (const stageId of job.stageIds) {
      const others = this.runningJobsByStage.get(stageId)?.filter((other) => other !== state) ?? [];
      if (others.length > 0) this.runningJobsByStage.set(stageId, others);
      else this.runningJobsByStage.delete(stageId);
      for (const attempt of this.stages.get(stageId) ?? []) {
        const row = attempt.relisted ?? attempt;
        if (row.stage.status !== 'PENDING') continue;
        row.stage.status = 'SKIPPED';
        row.live = false;
        state.skippedStageIds.add(stageId);
        job.numSkippedTasks += row.stage.numTasks;
      }
    }
    const result = objectOf(event['Job Result']);
    job.status = result.Result === 'JobSucceeded' ? 'SUCCEEDED' : 'FAILED';
    job.failureReason = textOrNull(objectOf(result.Exception).Message);
    job.completedMs = instantOrNull(event['Completion Time']);
    state.stored = snapshotJob(state);
  }

  onStageSubmitted(event: Json): StageAttempt {
    const info = objectOf(event['Stage Info']);
    const known = this.findStage(numberOf(info['Stage ID']), numberOf(info['Stage Attempt ID']));
    const state = known?.live ? known : this.store(newStageState(info, this.sharedText));
    const { stage } = state;
    stage.status = 'ACTIVE';
    stage.numTasks = numberOf(info['Number of Tasks']);
    stage.submittedMs = instantOrNull(info['Submission Time']);
    stage.taskCpus = this.configuration.taskCpus(info['Resource Profile Id']);
    state.jobs = this.runningJobsByStage.get(stage.stageId) ?? [];
    stage.jobIds = state.jobs.map(({ job }) => job.id);
    stage.queryId = integerOrNull(objectOf(event.Properties)['spark.sql.execution.id']) ?? stage.queryId;
    for (const job of state.jobs) job.completedStageIds.delete(stage.stageId);
    return stage;
  }

  onStageCompleted(event: Json): void {
    const info = objectOf(event['Stage Info']);
    const state = this.findStage(numberOf(info['Stage ID']), numberOf(info['Stage Attempt ID']));
    if (!state) this.endsWithoutStart++;
    if (!state?.live) return;
    const { stage } = state;
    if (stage.rdds.length === 0) {
      const { name, details, parentIds, rdds } = readStage(info, this.sharedText);
      Object.assign(stage, { name, details, parentIds, rdds });
    }
    stage.numTasks = numberOf(info['Number of Tasks']);
    // Before Spark 2.2 only this event has the submission time, and a stage without one never ran.
    stage.submittedMs = instantOrNull(info['Submission Time']);
    stage.completedMs = instantOrNull(info['Completion Time']);
    stage.failureReason = textOrNull(info['Failure Reason']);
    if (stage.failureReason !== null) stage.status = 'FAILED';
    else stage.status = info['Submission Time'] === undefined ? 'SKIPPED' : 'COMPLETE';
    for (const { job, completedStageIds, skippedStageIds } of state.jobs) {
      if (stage.status === 'FAILED') job.numFailedStages++;
      else if (stage.status === 'COMPLETE') completedStageIds.add(stage.stageId);
      else {
        skippedStageIds.add(stage.stageId);
        job.numSkippedTasks += stage.numTasks;
      }
    }
    if (stage.numActiveTasks === 0) this.retire(state);
  }

  /** A stage that has ended goes on counting until its last running task has ended too. */
  afterTaskEnd(state: StageState): void {
    const { numActiveTasks, status } = state.stage;
    if (numActiveTasks !== 0 || (status !== 'COMPLETE' && status !== 'FAILED')) return;
    for (const job of state.jobs) job.stored &&= snapshotJob(job);
    this.retire(state);
  }

  snapshot(): { jobs: Job[]; stages: StageAttempt[] } {
    const jobs = [...this.jobs.values()].map((state) => state.stored ?? snapshotJob(state));
    const stages = [...this.stages.values()].flat().map(snapshotStage);
    stages.sort((a, b) => a.stageId - b.stageId || a.attemptId - b.attemptId);
    linkReusedStages(stages);
    return { jobs: jobs.sort((a, b) => a.id - b.id), stages };
  }

  private listStage(info: Json): StageState {
    const known = this.findStage(numberOf(info['Stage ID']), numberOf(info['Stage Attempt ID']));
    if (known?.live) return known;
    if (!known || known.stage.status === 'SKIPPED') return this.store(newStageState(info, this.sharedText));
    if (!known.relisted?.live) known.relisted = newStageState(info, this.sharedText);
    return known.relisted;
  }

  private store(state: StageState): StageState {
    const { stageId, attemptId } = state.stage;
    const known = this.findStage(stageId, attemptId);
    if (known) state.stage.taskRows = known.stage.taskRows;
    this.stages.set(stageId, (this.stages.get(stageId) ?? []).filter((other) => other !== known).concat(state));
    return (this.latest = state);
  }

  private retire(state: StageState): void {
    state.live = false;
    state.completedIndices.clear();
  }
}

/** A stage that a later job needs again is listed under a new id, and ends in the same RDD. */
function linkReusedStages(stages: StageAttempt[]): void {
  const producers = new Map<number, number>();
  for (const stage of stages) {
    const rddId = stage.rdds.at(0)?.id;
    if (rddId === undefined) continue;
    if (stage.status === 'SKIPPED' || stage.status === 'PENDING') stage.reusedStageId = producers.get(rddId) ?? null;
    else producers.set(rddId, stage.stageId);
    if (stage.reusedStageId === stage.stageId) stage.reusedStageId = null;
  }
}
