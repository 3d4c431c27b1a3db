import type { Application } from '../../model/application';
import type { Operator, Plan, Query } from '../../model/query';
import type { Job, StageAttempt } from '../../model/stage';
import { isKind } from '../../plan';
import { batchTitle, firstLine, givenName, TITLE_LIMIT } from './descriptions';
import { shorten, stepIn, type Step, type StepKind } from './operator-names';

const STEPS_IN_TITLE = 3;
/** When a stage does more than fits in its title, the first of these stay. */
const BY_INTEREST: StepKind[] = ['write', 'python', 'join', 'read', 'window', 'aggregate', 'reshape', 'send'];
const CALL_SITE = /^(\S{1,200}) at (.{1,1000}):(\d+)$/;
/** Where PySpark actions appear to come from, since Python reaches the JVM by reflection or through a thread pool. */
const PLUMBING_FILE =
  /^(<unknown>|\w*AccessorImpl\.java|DirectMethodHandleAccessor\.java|\w*Future\w*\.java|Thread\w*\.java)$/;

interface Index {
  stages: Map<number, StageAttempt>;
  jobs: Map<number, Job>;
  queriesOfManyJobs: Set<number | null>;
  /** In the order that rows pass through them. */
  operators: Map<number, [Plan, Operator][]>;
  titles: Map<number, string>;
}

const indexes = new WeakMap<Application, Index>();

/** An exchange lists the stages on both of its sides, and names only the one that feeds it. */
function stagesNamedBy(plan: Plan, operator: Operator): readonly number[] {
  if (!isKind(operator, 'exchange', 'broadcast')) return operator.stageIds;
  const feeding = operator.childIds.flatMap((id) => plan.operators[id].stageIds);
  return feeding.length > 0 ? [feeding.reduce((a, b) => Math.max(a, b))] : operator.stageIds.slice(0, 1);
}

function indexOf(app: Application): Index {
  const known = indexes.get(app);
  if (known) return known;
  const operators: Index['operators'] = new Map();
  for (const { plan } of app.queries) {
    for (const operator of plan.operators.toReversed()) {
      for (const stageId of stagesNamedBy(plan, operator)) {
        if (!operators.get(stageId)?.push([plan, operator])) operators.set(stageId, [[plan, operator]]);
      }
    }
  }
  const index: Index = {
    stages: new Map(app.stages.map((stage) => [stage.stageId, stage])),
    jobs: new Map(app.jobs.map((job) => [job.id, job])),
    queriesOfManyJobs: new Set(app.queries.filter((query) => query.jobIds.length > 1).map((query) => query.id)),
    operators,
    titles: new Map(),
  };
  indexes.set(app, index);
  return index;
}

function phraseOf(steps: Step[]): string {
  // The last in the flow is the leftmost input, or the step nearest the result.
  const distinct = [...new Map(steps.toReversed().map((step) => [`${step.verb} ${step.object}`.trim(), step]))];
  const [[phrase, first], [, second] = []] = distinct;
  if (!second) return phrase;
  if (first.kind === 'join') return `${steps.length} joins`;
  if (first.kind !== 'read' && first.kind !== 'python') return phrase;
  const namesBoth = distinct.length === 2 && first.verb === second.verb && first.object && second.object;
  return namesBoth ? `${phrase}, ${second.object}` : `${phrase} and ${distinct.length - 1} more`;
}

function titleOfSteps(steps: Step[]): string {
  const present = new Set(steps.map((step) => step.kind));
  // A partial aggregate is always followed by a shuffle on the same keys, which would only repeat them.
  if (present.has('aggregate')) present.delete('send');
  const kept = BY_INTEREST.filter((kind) => present.has(kind)).slice(0, STEPS_IN_TITLE);
  const inOrder = [...present].filter((kind) => kept.includes(kind));
  const title = inOrder.map((kind) => phraseOf(steps.filter((step) => step.kind === kind))).join(' → ');
  return title.charAt(0).toUpperCase() + title.slice(1);
}

/** `collect at /jobs/nightly.py:17` without its folders; null when it points into the JVM's plumbing. */
function userCallSite(name: string): string | null {
  const parts = CALL_SITE.exec(name);
  if (!parts) return firstLine(name) || null;
  const file = parts[2].split(/[\\/]/).at(-1) ?? '';
  return PLUMBING_FILE.test(file) ? null : shorten(`${parts[1]} at ${file}:${parts[3]}`, TITLE_LIMIT);
}

function titleWithoutPlan(stage: StageAttempt, job: Job | undefined): string {
  const action = CALL_SITE.exec(stage.name)?.[1] ?? '';
  if (job?.description?.startsWith('Listing leaf files')) return 'List files';
  const readsFooters = stage.rdds.length === 2 && stage.rdds.some((rdd) => rdd.name === 'ParallelCollectionRDD');
  if (readsFooters && /^(parquet|orc|load)$/.test(action)) return 'Read file schema';
  const callSite = userCallSite(stage.name);
  if (callSite) return callSite;
  if (stage.queryId === null && /^(csv|json)$/.test(action)) return `Infer ${action.toUpperCase()} schema`;
  const scopes = stage.rdds.toSorted((a, b) => a.id - b.id).flatMap((rdd) => rdd.scope?.trim() || []);
  const telling = [...new Set(scopes)].filter(
    (scope) => !/^(WholeStageCodegen|ShuffleQueryStage|mapPartitions|map$)/.test(scope),
  );
  if (telling.length > 0) return shorten(telling.slice(0, STEPS_IN_TITLE).join(' → '), TITLE_LIMIT);
  return givenName(job?.description ?? '') || firstLine(stage.name) || `Stage ${stage.stageId}`;
}

/** What a stage does, such as "Join on customer_id → write order_export". Spark's own name is the last resort. */
export function stageTitle(app: Application, stage: StageAttempt): string {
  const index = indexOf(app);
  let title = index.titles.get(stage.stageId);
  if (title === undefined) {
    const ran = index.stages.get(stage.reusedStageId ?? stage.stageId) ?? stage;
    const steps = index.operators.get(ran.stageId)?.flatMap(([plan, operator]) => stepIn(plan, operator) ?? []) ?? [];
    title = steps.length > 0 ? titleOfSteps(steps) : titleWithoutPlan(ran, index.jobs.get(ran.jobIds[0]));
    index.titles.set(stage.stageId, title);
  }
  return title;
}

/** The user's description of a job, or else what its last stage does; both where one query's jobs share a description. */
export function jobTitle(app: Application, job: Job): string {
  const described = job.description && !CALL_SITE.test(job.description) ? givenName(job.description) : '';
  const lastStage = indexOf(app).stages.get(job.stageIds.reduce((a, b) => Math.max(a, b), -1));
  const work = lastStage ? stageTitle(app, lastStage) : firstLine(job.name);
  if (!described) return work;
  return indexOf(app).queriesOfManyJobs.has(job.queryId) ? `${described}: ${work}` : described;
}

function workOf({ plan }: Query): string | undefined {
  const steps = plan.operators.toReversed().flatMap((operator) => stepIn(plan, operator) ?? []);
  const work = steps.filter((step) => step.kind !== 'send');
  if (work.length > 0) return titleOfSteps(work);
  return /^Execute (\w+)Command$/
    .exec(firstLine(plan.operators[0]?.name ?? ''))?.[1]
    .replace(/\B[A-Z]/g, (initial) => ` ${initial.toLowerCase()}`);
}

/** What a query does, after the name that it was given or before the line that ran it. One name often covers many. */
export function queryTitle(query: Query): string {
  const { description, plan } = query;
  const batch = batchTitle(description);
  if (batch !== null) return batch;
  const work = workOf(query);
  const isCallSite = CALL_SITE.test(description);
  const label = isCallSite ? userCallSite(description) : givenName(description);
  if (work && label) return isCallSite ? `${work} (${label})` : `${label}: ${work}`;
  return work ?? (label || firstLine(plan.operators[0]?.name ?? description));
}
