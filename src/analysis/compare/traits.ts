import type { Operator } from '../../model/query';
import type { StageAttempt } from '../../model/stage';
import { classOf, operatorKey } from '../../plan';
import { stepOf } from '../names/operator-names';

/** What a query or stage does, in terms that survive a rerun: no ids, dates or line numbers. Each list is a sorted set. */
export interface Traits {
  /** What it reads and writes, such as "scan orders". */
  data: string[];
  /** Such as "join on customer_id". */
  steps: string[];
  /** Operator names, and the data that earlier stages fed it. */
  shape: string[];
  /** Operators with their expressions, which tell similar queries apart. */
  detail: string[];
}

/** A fix changes detail and shape freely, steps sometimes, and the data hardly ever. */
export const TRAIT_WEIGHTS: Record<keyof Traits, number> = { data: 4, steps: 3, shape: 0.75, detail: 0.25 };

const MOST_TRAITS = 100;
const DETAIL_LENGTH = 160;
const CALL_SITE_LINE = /:\d+$/;

/** Tonight's `events_20260102` is last night's `events_20260101`. */
export function withoutDates(name: string): string {
  return name.replace(/\d{4}[\d_:T-]*/g, '#');
}

function setOf(values: string[]): string[] {
  return [...new Set(values)].sort().slice(0, MOST_TRAITS);
}

/** `fedBy` is what the stages before it read, which tells apart two stages that both only aggregate. */
export function traitsOfOperators(operators: readonly Operator[], fedBy: string[] = []): Traits {
  const data: string[] = [];
  const steps: string[] = [];
  const shape = fedBy.map((source) => `after ${source}`);
  for (const operator of operators) {
    shape.push(classOf(operator));
    const step = stepOf(operator);
    if (!step) continue;
    const phrase = withoutDates(`${step.verb} ${step.object}`.trim());
    // "read stream" and "read cache" name no data. A write counts even where its target is unknown.
    if (step.verb === 'scan' || step.kind === 'write') data.push(phrase);
    else (step.kind === 'send' ? shape : steps).push(phrase);
  }
  const detail = operators.map((operator) => operatorKey(operator).slice(0, DETAIL_LENGTH));
  return { data: setOf(data), steps: setOf(steps), shape: setOf(shape), detail: setOf(detail) };
}

/** For a stage with no plan, such as an RDD job's. Spark names the RDD of a file after its path. */
export function traitsOfRdds({ name, rdds }: StageAttempt, title: string): Traits {
  const paths = rdds.map((rdd) => rdd.name.slice(0, 1000)).filter((path) => /^(\w+:)?\/\S+$/.test(path));
  const datasets = paths.flatMap((path) => path.split('/').findLast((part) => part !== '' && !/[=*]/.test(part)) ?? []);
  return {
    data: setOf(datasets.map((dataset) => `scan ${withoutDates(dataset)}`)),
    steps: [title.replace(CALL_SITE_LINE, '')],
    shape: setOf(rdds.flatMap((rdd) => rdd.scope ?? [])),
    detail: [name.slice(-DETAIL_LENGTH)],
  };
}

export function isWrite(dataTrait: string): boolean {
  return dataTrait.startsWith('write');
}
