import type { Operator, Plan } from '../../model/query';
import {
  ancestorsOf,
  bare,
  chainFrom,
  columnNames,
  inputsOf,
  isBroadcast,
  isGlobalSort,
  isKind,
  measure,
  measureOfLargestTask,
  nodeAs,
  nodeOf,
  toPySparkArguments,
  type ExchangeNode,
} from '../../plan';
import type { StageRun } from '../../time/stage-run';

/** A shuffle that a stage reads, as its plan tells it. */
export interface ShuffleRead extends Pick<ExchangeNode, 'partitioning' | 'partitions' | 'origin'> {
  plan: Plan;
  exchange: Operator;
  /** Its reading end, where that is an operator of its own. */
  reader: Operator | null;
  /** The user's columns in the partitioning, for a sentence. Code needs `keyArguments`. */
  keys: string[];
  coalesced: boolean;
  /** The join, window, aggregate, sort, limit or grouped function that needs it. */
  consumer: Operator | null;
  /** Which of the consumer's inputs it feeds. */
  side: number;
  /** Nothing but a sort lies between it and its consumer. */
  direct: boolean;
}

export type ShuffleNoun = 'join' | 'window' | 'aggregate' | 'sort' | 'limit' | 'repartition' | 'shuffle';

function belowReaders(plan: Plan, top: Operator | undefined): Operator | undefined {
  return chainFrom(plan, top).find((operator) => !isKind(operator, 'adapter', 'shuffle-read'));
}

export function shuffleReadsOf(stage: StageRun): ShuffleRead[] {
  const plan = stage.query?.plan;
  if (!plan?.operators.some((operator) => isKind(operator, 'exchange'))) return [];
  const inStage = new Set(stage.operators);
  // Where the stage meets a shuffle: at the exchange itself, or at a reuse of it.
  const entries = new Set(
    stage.operators
      .flatMap((operator) => (isKind(operator, 'reuse') ? [] : inputsOf(plan, operator)))
      .flatMap((input) => belowReaders(plan, input) ?? [])
      .filter((entry) => isKind(entry, 'exchange', 'reuse')),
  );
  const exchangeOf = (entry: Operator): Operator | undefined =>
    isKind(entry, 'reuse') ? belowReaders(plan, inputsOf(plan, entry)[0]) : entry;
  // A write whose tasks report no operator metrics leaves the exchange under it without a reader in the stage.
  const met = new Set([...entries].map(exchangeOf));
  const unread = stage.operatorsOf('exchange').filter((operator) => !met.has(operator));

  return [...entries, ...unread].flatMap((entry) => {
    const exchange = exchangeOf(entry);
    const node = nodeAs(exchange, 'exchange');
    if (!exchange || !node || writes(stage, exchange, plan) || isBroadcast(plan, exchange)) return [];
    const above = ancestorsOf(plan, entry);
    const readers = above.slice(
      0,
      lengthWhile(above, (operator) => isKind(operator, 'adapter', 'shuffle-read')),
    );
    const reader = readers.find((operator) => isKind(operator, 'shuffle-read')) ?? null;
    if (!inStage.has(exchange) && !(reader && inStage.has(reader))) return [];
    const { partitioning, partitions, origin } = node;
    const coalesced = readers.some((operator) => nodeAs(operator, 'shuffle-read')?.coalesced);
    const read = { plan, exchange, reader, partitioning, partitions, origin, coalesced };
    const path = above.slice(
      0,
      lengthWhile(above, (operator) => inStage.has(operator) || isKind(operator, 'adapter')),
    );
    return [{ ...read, keys: columnNames(plan, node.keys), ...consumerOf(plan, entry, path) }];
  });
}

function lengthWhile(operators: Operator[], holds: (operator: Operator) => boolean): number {
  const end = operators.findIndex((operator) => !holds(operator));
  return end < 0 ? operators.length : end;
}

/** A shuffle is written before it is read, so the writer is the exchange's first stage. */
function writes(stage: StageRun, exchange: Operator, plan: Plan): boolean {
  const [input] = inputsOf(plan, exchange) as [Operator?];
  if (exchange.stageIds.length > 1 && exchange.stageIds[0] === stage.id) return true;
  return !!input?.stageIds.includes(stage.id);
}

/** The shuffle that takes a stage's output. */
export function exchangeWrittenBy(stage: StageRun): Operator | undefined {
  const plan = stage.query?.plan;
  return plan && stage.operatorsOf('exchange').find((operator) => writes(stage, operator, plan));
}

function needsPartitioning(plan: Plan, operator: Operator): boolean {
  if (isKind(operator, 'python')) return nodeAs(operator, 'python')?.style === 'group';
  if (isKind(operator, 'limit')) return nodeAs(operator, 'limit')?.scope === 'global';
  return isKind(operator, 'join', 'window', 'aggregate', 'state') || isGlobalSort(plan, operator);
}

function consumerOf(plan: Plan, entry: Operator, path: Operator[]): Pick<ShuffleRead, 'consumer' | 'side' | 'direct'> {
  const at = path.findIndex((operator) => needsPartitioning(plan, operator));
  if (at < 0) return { consumer: null, side: 0, direct: false };
  return {
    consumer: path[at],
    side: inputsOf(plan, path[at]).indexOf(at === 0 ? entry : path[at - 1]),
    direct: path.slice(0, at).every((operator) => isKind(operator, 'sort', 'shuffle-read', 'adapter')),
  };
}

/** The read with the largest single task, or else with the most bytes. */
export function largestRead(stage: StageRun): ShuffleRead | null {
  const reads = shuffleReadsOf(stage);
  const byTask = reads.every((read) => largestTaskBytes(read) > 0);
  const sizeOf = (read: ShuffleRead): number => (byTask ? largestTaskBytes(read) : shuffledBytes(read.exchange));
  return reads.toSorted((a, b) => sizeOf(b) - sizeOf(a))[0] ?? null;
}

export function shuffledBytes(exchange: Operator): number {
  return measure(exchange, 'shuffleBytes') ?? measure(exchange, 'dataBytes') ?? 0;
}

/** Zero where it was not recorded. Some engines count it at the exchange, and some at its reader. */
export function largestTaskBytes({ exchange, reader }: ShuffleRead): number {
  const bytesAt = (operator: Operator): number =>
    (measureOfLargestTask(operator, 'localReadBytes') ?? 0) + (measureOfLargestTask(operator, 'remoteReadBytes') ?? 0);
  return bytesAt(exchange) || (reader ? bytesAt(reader) : 0);
}

/** The code that a user would change: an explicit repartition, or else what needed the shuffle. */
export function operatorBehind(read: ShuffleRead): Operator {
  return read.origin === 'planner' ? (read.consumer ?? read.exchange) : read.exchange;
}

export function nounOf(read: ShuffleRead | null): ShuffleNoun {
  if (read && read.origin !== 'planner') return 'repartition';
  if (!read?.consumer) return 'shuffle';
  const node = nodeOf(read.consumer);
  if (node.kind === 'python')
    return node.functions.some((call) => bare(call).kind === 'window') ? 'window' : 'aggregate';
  const { kind } = node;
  return kind === 'join' || kind === 'window' || kind === 'limit' || kind === 'sort' ? kind : 'aggregate';
}

/** The partitioning's keys, as PySpark arguments. Null unless all of them can be written faithfully. */
export function keyArguments({ plan, exchange, partitioning }: ShuffleRead): string[] | null {
  return partitioning === 'other' ? null : toPySparkArguments(plan, nodeAs(exchange, 'exchange')?.keys ?? []);
}
