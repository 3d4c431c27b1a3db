import type { Operator, Plan } from '../model/query';
import { isWhole } from './expression';
import { isKind, kindOf } from './kinds';
import { measure } from './measures';
import { nodeAs, nodeOf } from './read/operators';

/** Bounds every walk, so that rules stay linear on plans thousands of operators deep. */
const WALK_LIMIT = 40;

/** The children whose rows it reads, left side first. A subquery also hangs below the operator that uses it. */
export function inputsOf(plan: Plan, operator: Operator): Operator[] {
  return operator.childIds.map((id) => plan.operators[id]).filter(givesRows);
}

function givesRows(child: Operator): boolean {
  const kind = kindOf(child);
  return kind === 'reuse' ? nodeAs(child, kind)?.of !== 'subquery' : kind !== 'subquery';
}

/** The next link of a chain: none below a scan, a cache, a join or a union. */
function nextBelow(plan: Plan, operator: Operator): Operator | undefined {
  const kind = kindOf(operator);
  if (kind === 'join' || kind === 'union' || kind === 'scan' || kind === 'cache') return undefined;
  for (const id of operator.childIds) if (givesRows(plan.operators[id])) return plan.operators[id];
  return undefined;
}

export function isAdaptive(plan: Plan): boolean {
  return plan.operators.some(({ name }) => name === 'AdaptiveSparkPlan');
}

/** Its parent first. */
export function ancestorsOf(plan: Plan, operator: Operator): Operator[] {
  const ancestors: Operator[] = [];
  for (let id = operator.parentId; id !== null && ancestors.length < WALK_LIMIT; id = plan.operators[id].parentId) {
    ancestors.push(plan.operators[id]);
  }
  return ancestors;
}

/** The operator, its input, and so on down to a scan, a cache, a join or a union. */
export function chainFrom(plan: Plan, top: Operator | undefined): Operator[] {
  const chain: Operator[] = [];
  for (let operator = top; operator && chain.length < WALK_LIMIT; operator = nextBelow(plan, operator))
    chain.push(operator);
  return chain;
}

/** The operator and all that feeds it, nearest first. */
export function subtreeOf(plan: Plan, top: Operator): Operator[] {
  const seen = new Set([top]);
  for (const operator of seen) for (const input of inputsOf(plan, operator)) seen.add(input);
  return [...seen];
}

/** The shuffle or broadcast at or below an operator, with nothing between them that changes which rows there are. */
export function exchangeAt(plan: Plan, top: Operator | undefined): Operator | null {
  const found = chainFrom(plan, top).find((operator) => !isKind(operator, 'sort', 'shuffle-read', 'adapter', 'reuse'));
  return found && isKind(found, 'exchange', 'broadcast') ? found : null;
}

/** Databricks broadcasts through a shuffle to one partition, which only the join above it tells from a real one. */
export function isBroadcast(plan: Plan, operator: Operator): boolean {
  if (kindOf(operator) !== 'exchange') return kindOf(operator) === 'broadcast';
  if (nodeAs(operator, 'exchange')?.partitioning !== 'single') return false;
  const consumer = ancestorsOf(plan, operator).find((above) => !isKind(above, 'shuffle-read', 'adapter'));
  const join = nodeAs(consumer, 'join');
  if (!consumer || !join?.buildSide || !/^(broadcast-hash|nested-loop)$/.test(join.strategy)) return false;
  return exchangeAt(plan, inputsOf(plan, consumer)[join.buildSide === 'left' ? 0 : 1]) === operator;
}

/** A sort that the user asked for, and not one within partitions for a join, a window or a write. */
export function isGlobalSort(plan: Plan, operator: Operator): boolean {
  const sort = nodeAs(operator, 'sort');
  return !!sort && (sort.global ?? nodeAs(exchangeAt(plan, operator), 'exchange')?.partitioning === 'range');
}

/** The rows that an operator gave. One that counts none, such as a projection, passes on those of its input. */
export function outputRows(plan: Plan, top: Operator | undefined): number | null {
  for (let operator = top, links = 0; operator && links++ < WALK_LIMIT; operator = nextBelow(plan, operator)) {
    const rows = measure(operator, 'rows');
    if (rows !== null || isKind(operator, 'limit', 'window-limit')) return rows;
  }
  return null;
}

/** For an operator whose output the plan does not list. */
const USUAL_COLUMNS = 8;

/** About how many columns an operator gives. */
export function widthOf(plan: Plan, top: Operator, depth: number = 0): number {
  let added = 0;
  for (const operator of chainFrom(plan, top)) {
    const node = nodeOf(operator);
    if (node.kind === 'scan' || node.kind === 'project' || node.kind === 'cache')
      return (
        added + (isWhole(node.output) ? Math.max(1, node.output.length) : Math.max(USUAL_COLUMNS, node.output.length))
      );
    if (node.kind === 'aggregate') return added + Math.max(1, node.keys.length + node.functions.length);
    if (node.kind === 'window' || node.kind === 'python') added += node.functions.length;
    // Spark nearly always projects between joins, so one level of them is enough.
    if (node.kind === 'join' && depth === 0)
      return inputsOf(plan, operator).reduce((sum, input) => sum + widthOf(plan, input, 1), added) || USUAL_COLUMNS;
  }
  return added + USUAL_COLUMNS;
}
