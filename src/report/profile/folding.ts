// Keeps a profile small, and its lines quick to find, however many queries a run has.
import { expressionsIn } from '../../analysis/engine/blame';
import type { Operator, Query } from '../../model/query';
import { remembering } from '../../model/remembering';
import type { Job } from '../../model/stage';
import { datasetName, isKind, operatorShape } from '../../plan';
import { partOfGap, partsOfStage, type Part } from '../../time/ledger';
import { medianOf } from '../../time/quantiles';
import type { Run } from '../../time/run';
import type { StageRun } from '../../time/stage-run';
import { timelineOf } from '../../time/timeline';
import { costliestFirst, timesOf, totalsBy } from './lines';

/** With no more queries and jobs outside queries than this, each stands alone. */
const MOST_APART = 200;
/** Fewer look-alikes than this may be separate lines of code, and not the passes of a loop. */
const LEAST_REPEATS = 10;
/** A pass that takes this share of the run, and this many times the usual, stands alone. */
const OUTLIER = { share: 0.01, ratio: 5 };
const MOST_PARTS = 4000;

/** The first of some equal parts, with the times of them all. */
export interface FoldedPart extends Part {
  /** The first of the queries that it stands for, and how many they are. */
  repeats: { first: Query; count: number } | null;
  /** The first of the stages that it stands for. */
  firstStage: StageRun | null;
  stageIds: number[];
}

const withoutNumbers = (text: string): string => text.slice(0, 200).replace(/[\da-f-]{8,}|\d+/g, '');

/** Maps each item that is one of many look-alikes to all of them. */
function repeatsAmong<Item>(
  items: Item[],
  shapeOf: (item: Item) => string,
  msOf: (item: Item) => number,
  run: Run,
): Map<Item, Item[]> {
  const repeats = new Map<Item, Item[]>();
  const timed = items.map((item) => ({ item, wallMs: msOf(item), coreMs: 0 }));
  for (const { items: alike } of totalsBy(timed, ({ item }) => shapeOf(item))) {
    if (alike.length < LEAST_REPEATS) continue;
    const usualMs = medianOf([...alike.keys()], (index) => alike[index].wallMs);
    const mostMs = Math.max(OUTLIER.share * run.durationMs, OUTLIER.ratio * usualMs);
    const usual = alike.filter(({ wallMs }) => wallMs <= mostMs).map(({ item }) => item);
    for (const item of usual) repeats.set(item, usual);
  }
  return repeats;
}

function repeatsIn(run: Run): { queries: Map<Query, Query[]>; stages: Map<StageRun, StageRun[]> } {
  const { queries, jobs, endMs } = run.app;
  if (queries.length + jobs.filter(({ queryId }) => queryId === null).length <= MOST_APART)
    return { queries: new Map(), stages: new Map() };
  const callSites = new Map(jobs.map(({ queryId, callSite }) => [queryId, callSite]));
  const ofOperator = (operator: Operator): string =>
    operatorShape(operator) + (isKind(operator, 'scan', 'write') ? withoutNumbers(datasetName(operator) ?? '') : '');
  const ofQuery = ({ id, description, plan }: Query): string => {
    const heading = / at .*:\d+$/.test(description.slice(-200)) ? description : withoutNumbers(description);
    return [heading, callSites.get(id), ...plan.operators.map(ofOperator)].join('\n');
  };
  const ofStage = ({ attempt }: StageRun): string =>
    [attempt.name, ...new Set(attempt.rdds.map(({ scope }) => scope))].join('\n');
  const unplanned = run.stages.filter(({ query }) => query === null);
  return {
    queries: repeatsAmong(
      queries,
      ofQuery,
      ({ submittedMs, completedMs }) => (completedMs ?? endMs) - submittedMs,
      run,
    ),
    stages: repeatsAmong(unplanned, ofStage, ({ wallMs }) => wallMs, run),
  };
}

class Folder {
  private readonly parts = new Map<string, FoldedPart>();
  private readonly firstStages = new Map<string, StageRun>();
  private readonly repeats: ReturnType<typeof repeatsIn>;
  private readonly expressionsIn = remembering(expressionsIn);

  constructor(private readonly run: Run) {
    this.repeats = repeatsIn(run);
  }

  private firstOf(query: Query): Query {
    return this.repeats.queries.get(query)?.[0] ?? query;
  }

  private firstStageOf(stage: StageRun): StageRun {
    const { query, operators } = stage;
    if (!query || !this.repeats.queries.has(query))
      return this.repeats.stages.get(stage)?.[0] ?? this.run.attemptsOf(stage.id)[0];
    const key = `${this.firstOf(query).id} ${operators.map(({ id }) => id).join()}`;
    if (!this.firstStages.has(key)) this.firstStages.set(key, stage);
    return this.firstStages.get(key) ?? stage;
  }

  private keyOfJob(job: Job | null): number | undefined {
    const stage = job?.stageIds.flatMap((id) => this.run.attemptsOf(id)).at(-1);
    return stage && this.firstStageOf(stage).id;
  }

  add(part: Part, firstStage: StageRun | null): void {
    const { activity, wallMs, coreMs, measured, query, stage, gap, operator, expression } = part;
    const first = query && this.firstOf(query);
    const within = gap && !query ? [gap.job, gap.before, gap.after].map((job) => this.keyOfJob(job)).join() : '';
    const index = operator && expression ? this.expressionsIn(operator).indexOf(expression) : '';
    const key = `${activity} ${first?.id} ${firstStage?.id} ${operator?.id} ${index} ${within}`;
    const known = this.parts.get(key);
    if (!known) {
      const repeats = first && { first, count: this.repeats.queries.get(first)?.length ?? 1 };
      const stageIds = stage ? [stage.id] : [];
      this.parts.set(key, {
        activity,
        wallMs,
        coreMs,
        measured,
        query,
        stage,
        gap,
        operator,
        expression,
        repeats,
        firstStage,
        stageIds,
      });
      return;
    }
    // The longest of the gaps says most about the code in them.
    if (gap && known.gap && wallMs > known.gap.endMs - known.gap.startMs) known.gap = gap;
    known.wallMs += wallMs;
    known.coreMs += coreMs;
    known.measured &&= measured;
    if (stage && known.stageIds.at(-1) !== stage.id) known.stageIds.push(stage.id);
  }

  fold(): FoldedPart[] {
    const { run } = this;
    for (const stage of run.stages) {
      const firstStage = this.firstStageOf(stage);
      for (const part of partsOfStage(stage, run)) this.add(part, firstStage);
    }
    for (const gap of run.shared(timelineOf).gaps) this.add(partOfGap(gap, run), null);
    return [...this.parts.values()].filter(({ wallMs, coreMs }) => wallMs > 0 || coreMs > 0).sort(costliestFirst);
  }
}

const NOWHERE = {
  query: null,
  stage: null,
  gap: null,
  operator: null,
  expression: null,
  repeats: null,
  firstStage: null,
};

/** The ledger, with the passes of a loop as one and the smallest parts merged by activity. */
export function foldedLedgerOf(run: Run): FoldedPart[] {
  const parts = new Folder(run).fold();
  const merged = totalsBy(parts.slice(MOST_PARTS), ({ activity, stage }) => `${activity} ${stage === null}`).map(
    ({ items }) => ({
      ...NOWHERE,
      ...timesOf(items),
      activity: items[0].activity,
      measured: items.every(({ measured }) => measured),
      stageIds: [...new Set(items.flatMap(({ stageIds }) => stageIds))].sort((a, b) => a - b),
    }),
  );
  return [...parts.slice(0, MOST_PARTS), ...merged];
}
