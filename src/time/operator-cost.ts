// What each operator would cost on the machine where the weights were measured.
import type { Operator, Plan } from '../model/query';
import { inputsOf, isKind, measure, nodeOf, outputRows, termsOf, widthOf, type Expression, type NodeOf } from '../plan';
import { expressionCosts } from './expression-cost';
import type { StageRun } from './stage-run';
import { WEIGHTS } from './weights';

/** The modelled cost of an operator itself, or of one of its expressions. */
export interface Modelled {
  /** Null for work that the plan shows no operator for. */
  operator: Operator | null;
  expression: Expression | null;
  ms: number;
  /** Its real cost depends on values that no log records, and can be any multiple of the model's. */
  isOpenEnded: boolean;
}

type Format = 'parquet' | 'csv' | 'json' | 'text';

function formatOf(name: string | null): Format {
  return name === 'csv' || name === 'json' || name === 'text' ? name : name === 'xml' ? 'json' : 'parquet';
}

export function scanMs(format: string | null, values: number, bytes: number, files: number): number {
  const like = formatOf(format);
  const ns = values * WEIGHTS[`${like}ScanNsPerValue`] + bytes * WEIGHTS[`${like}ScanNsPerByte`];
  return (ns + files * WEIGHTS.scanNsPerFile) / 1e6;
}

export function writeMs(format: string | null, values: number, bytes: number, files: number): number {
  const like = formatOf(format);
  const ns = values * WEIGHTS[`${like}WriteNsPerValue`] + bytes * WEIGHTS[`${like}WriteNsPerByte`];
  return (ns + files * WEIGHTS.writeNsPerFile) / 1e6;
}

export const shuffleWriteMs = (rows: number, bytes: number): number =>
  (rows * WEIGHTS.shuffleWriteNsPerRow + bytes * WEIGHTS.shuffleWriteNsPerByte) / 1e6;

export const shuffleReadMs = (rows: number, bytes: number): number =>
  (rows * WEIGHTS.shuffleReadNsPerRow + bytes * WEIGHTS.shuffleReadNsPerByte) / 1e6;

/** An exchange belongs to the stage that writes it and to the later ones that read it. */
export const isWrittenBy = (stage: StageRun, exchange: Operator): boolean =>
  exchange.stageIds[0] === stage.id && (exchange.stageIds.length > 1 || stage.attempt.totals.shuffleWriteBytes > 0);

/** The rows around an operator. Where the plan counts none, they are those that the stage read. */
interface Flow {
  inputRows: number[];
  rowsIn: number;
  rowsOut: number;
  /** Rows out times columns. Few operators need it, and it takes parsing those below. */
  valuesOut: () => number;
}

function flowOf(stage: StageRun, plan: Plan, operator: Operator): Flow {
  const { inputRecords, shuffleReadRecords } = stage.attempt.totals;
  // An operator that ran in several stages counts the rows of them all.
  const mostRows = operator.stageIds.length > 1 && isKind(operator, 'scan') ? inputRecords : Infinity;
  const rowsOf = (of: Operator): number => outputRows(plan, of) ?? inputRecords + shuffleReadRecords;
  const inputRows = inputsOf(plan, operator).map(rowsOf);
  const rowsIn = inputRows.reduce((sum, rows) => sum + rows, 0);
  const rowsOut = Math.min(mostRows, rowsOf(operator));
  return { inputRows, rowsIn, rowsOut, valuesOut: () => rowsOut * widthOf(plan, operator) };
}

interface Own {
  ms: number;
  isOpenEnded?: boolean;
  /** Each is computed `evaluations` times: by default, once for each row that comes in. */
  expressions?: Expression[];
  evaluations?: number;
}

function joinCost(join: NodeOf<'join'>, { inputRows: [left = 0, right = 0], rowsIn, rowsOut, valuesOut }: Flow): Own {
  const outputNs = valuesOut() * WEIGHTS.projectNsPerValue;
  const expressions = termsOf(join.condition);
  if (join.strategy === 'nested-loop' || join.strategy === 'cartesian') {
    const pairs = left * right;
    return {
      ms: (pairs * WEIGHTS.nestedLoopJoinNsPerPair + outputNs) / 1e6,
      expressions,
      evaluations: pairs,
    };
  }
  // Each match is fetched as the first one is.
  const matchingNs = {
    'broadcast-hash': Math.max(join.buildSide === 'left' ? right : left, rowsOut) * WEIGHTS.broadcastJoinNsPerProbeRow,
    'shuffled-hash': Math.max(rowsIn, rowsOut) * WEIGHTS.shuffledHashJoinNsPerInputRow,
    'sort-merge': Math.max(rowsIn, rowsOut) * WEIGHTS.sortMergeJoinNsPerInputRow,
    stream: rowsIn * WEIGHTS.shuffledHashJoinNsPerInputRow,
  }[join.strategy];
  // No metric counts the pairs with equal keys that a further condition rejects.
  return { ms: (matchingNs + outputNs) / 1e6, isOpenEnded: join.condition !== null, expressions, evaluations: rowsOut };
}

function aggregateCost({ strategy, mode, functions }: NodeOf<'aggregate'>, { rowsIn, rowsOut }: Flow): Own {
  const ns = {
    hash: rowsIn * WEIGHTS.hashAggregateFewGroupsNsPerRow + rowsOut * WEIGHTS.hashAggregateManyGroupsNsPerRow,
    object: rowsIn * WEIGHTS.objectAggregateNsPerRow + rowsOut * WEIGHTS.hashAggregateManyGroupsNsPerRow,
    sort: rowsIn * WEIGHTS.sortAggregateNsPerRow,
  }[strategy];
  // Only the first half of an aggregate computes its functions' arguments.
  return { ms: ns / 1e6, isOpenEnded: strategy === 'object', expressions: mode === 'partial' ? functions : [] };
}

function scanCost(scan: NodeOf<'scan'>, operator: Operator, stage: StageRun, { rowsOut, valuesOut }: Flow): Own {
  if (scan.source === 'range' || scan.source === 'local') return { ms: (rowsOut * WEIGHTS.rangeNsPerRow) / 1e6 };
  const { inputBytes, inputRecords } = stage.attempt.totals;
  const bytes = inputBytes * Math.min(1, rowsOut / Math.max(1, inputRecords));
  const ms = scanMs(scan.format, valuesOut(), bytes, measure(operator, 'filesRead') ?? 0);
  return { ms, isOpenEnded: scan.source !== 'files' };
}

function ownCost(stage: StageRun, plan: Plan, operator: Operator, flow: Flow): Own {
  const node = nodeOf(operator);
  const { rowsIn, rowsOut, valuesOut } = flow;
  const { totals, numTasks } = stage.attempt;
  switch (node.kind) {
    case 'scan':
      return scanCost(node, operator, stage, flow);
    case 'write': {
      const files = measure(operator, 'filesWritten') ?? numTasks;
      return {
        ms: writeMs(node.format, valuesOut(), totals.outputBytes, files),
        isOpenEnded: node.path === null,
      };
    }
    case 'exchange': {
      if (isWrittenBy(stage, operator))
        return { ms: shuffleWriteMs(totals.shuffleWriteRecords, totals.shuffleWriteBytes) };
      const share = Math.min(1, rowsOut / Math.max(1, totals.shuffleReadRecords));
      return { ms: share * shuffleReadMs(totals.shuffleReadRecords, totals.shuffleReadBytes) };
    }
    case 'broadcast':
      return { ms: operator.stageIds[0] === stage.id ? shuffleWriteMs(rowsIn, totals.resultBytes) : 0 };
    case 'join':
      return joinCost(node, flow);
    case 'aggregate':
      return aggregateCost(node, flow);
    case 'sort':
      // Beside its timer, what is left is to copy the rows in and out, which is most of a radix sort.
      if (measure(operator, 'sortMs') !== null) return { ms: (rowsIn * WEIGHTS.radixSortNsPerRow) / 1e6 };
      return { ms: (rowsIn * Math.log2(2 + rowsIn / Math.max(1, numTasks)) * WEIGHTS.sortNsPerComparison) / 1e6 };
    case 'window':
      // A sliding frame is aggregated again for each row.
      return { ms: (rowsIn * node.functions.length * WEIGHTS.windowNsPerRow) / 1e6, isOpenEnded: true };
    case 'window-limit':
    case 'limit':
      return { ms: (rowsIn * WEIGHTS.filterNsPerRow) / 1e6 };
    case 'filter':
      return { ms: (rowsIn * WEIGHTS.filterNsPerRow) / 1e6, expressions: termsOf(node.condition) };
    case 'project':
      // Inside generated code, a column that is only passed on is not copied.
      return { ms: 0, expressions: node.output };
    case 'generate':
      return { ms: (rowsOut * WEIGHTS.generateNsPerOutputRow) / 1e6, expressions: [node.generator] };
    case 'expand':
      return { ms: (valuesOut() * WEIGHTS.projectNsPerValue) / 1e6 };
    case 'python': {
      const rowNs = node.usesArrow ? WEIGHTS.arrowUdfNsPerRow : WEIGHTS.pythonUdfNsPerRow;
      return { ms: (rowsIn * (node.style === 'row' ? rowNs : WEIGHTS.pandasUdfNsPerRow)) / 1e6 };
    }
    case 'cache': {
      const fills = inputsOf(plan, operator).some(({ stageIds }) => stageIds.includes(stage.id));
      const valueNs = WEIGHTS.cachedScanNsPerValue + (fills ? WEIGHTS.cacheFillNsPerValue : 0);
      return { ms: (valuesOut() * valueNs) / 1e6 };
    }
    case 'state':
    case 'other':
      // A state store, or a typed operator that runs the user's own JVM code.
      return { ms: (rowsIn * WEIGHTS.objectAggregateNsPerRow) / 1e6, isOpenEnded: true };
    default:
      return { ms: 0 };
  }
}

export function modelOperator(stage: StageRun, plan: Plan, operator: Operator): Modelled[] {
  const flow = flowOf(stage, plan, operator);
  const {
    ms,
    isOpenEnded = false,
    expressions = [],
    evaluations: rows = flow.rowsIn,
  } = ownCost(stage, plan, operator, flow);
  const ofExpressions = expressionCosts(expressions).map(({ expression, nsPerRow, isCostly }) => ({
    operator,
    expression,
    ms: (rows * nsPerRow) / 1e6,
    isOpenEnded: isCostly,
  }));
  return [{ operator, expression: null, ms, isOpenEnded }, ...ofExpressions].filter((piece) => piece.ms > 0);
}

/** The untimed work of a stage. Some engines write through an operator that the plan does not show as a write. */
export function modelStage(stage: StageRun, untimed: readonly Operator[]): Modelled[] {
  const plan = stage.query?.plan;
  if (!plan) return [];
  const pieces = untimed.flatMap((operator) => modelOperator(stage, plan, operator));
  const { outputBytes, outputRecords } = stage.attempt.totals;
  if (outputBytes === 0 || stage.operators.length === 0 || stage.operatorOf('write')) return pieces;
  const ms = writeMs(null, outputRecords * widthOf(plan, stage.operators[0]), outputBytes, stage.attempt.numTasks);
  return [...pieces, { operator: null, expression: null, ms, isOpenEnded: false }];
}
