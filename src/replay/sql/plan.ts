import { checkLimit } from '../../log/limits';
import type { Operator, OperatorMetric, Plan } from '../../model/query';
import { crossesStages } from '../../plan';
import { numberOf, objectsOf, sharingTexts, textOf, type Json } from '../events/json';
import type { OperatorTexts } from './operator-texts';
import { ascending, completeStages, type StageEvidence } from './operator-stages';
import type { QueryUpdates } from './sql-metrics';

interface Visit {
  node: Json;
  parent: Operator | null;
  codegenGroup: number | null;
  depth: number;
  /** The identities of the wrappers passed since `parent`, which stand for the next operator. */
  wrappers: string[];
}

const isWrapper = (name: string): boolean => name === 'InputAdapter' || name.endsWith('QueryStage');
const isCodegen = (name: string): boolean => name.startsWith('WholeStageCodegen');
const isReuse = (name: string): boolean => name === 'ReusedExchange' || name === 'ReusedSubquery';

/** Spark 2 appends the headings of its table to a metric's name. */
function metricName(metric: Json): string {
  const name = textOf(metric.name);
  return name.endsWith(')') ? name.replace(/( total)? \(min, med, max\b.{0,40}\)$/, '') : name;
}

/** Plans repeat their operators' and metrics' names. */
const sharedText = sharingTexts();

/** The log repeats a reused subtree in full. Its accumulators show that it is the same one. */
function identityOf(name: string, node: Json, metrics: Json[]): string | null {
  if (metrics.length === 0) return null;
  return `${numberOf(metrics[0].accumulatorId)} ${name} ${textOf(node.simpleString).length}`;
}

/** Most have one child, and `push` would set room aside for seventeen. */
function adopt(parent: Operator, child: Operator): void {
  if (parent.childIds.length === 0) parent.childIds = [child.id];
  else parent.childIds.push(child.id);
}

class PlanBuilder {
  readonly plan: Plan = { operators: [], codegenGroups: [] };
  private readonly seen = new Map<string, Operator>();
  private readonly evidence: StageEvidence = { byGroup: [], writersByExchange: new Map() };
  private readonly stack: Visit[] = [];
  /** Visited last, so that a subtree belongs to the place where it ran and not to one that reuses it. */
  private readonly reused: Visit[] = [];

  constructor(
    root: Json,
    private readonly updates: QueryUpdates | null,
    private readonly texts: OperatorTexts,
  ) {
    this.stack.push({ node: root, parent: null, codegenGroup: null, depth: 1, wrappers: [] });
    for (let visit = this.stack.pop(); visit; visit = this.stack.pop() ?? this.reused.pop()) this.visit(visit);
    // A copy has no room to spare.
    this.plan.operators = this.plan.operators.slice();
    if (updates) completeStages(this.plan, this.evidence, updates.silentStages);
  }

  private visit(visit: Visit): void {
    const { node, parent, depth } = visit;
    checkLimit('planDepth', depth);
    const name = textOf(node.nodeName).trim();
    const metrics = objectsOf(node.metrics);
    const children = objectsOf(node.children);
    const identity = identityOf(name, node, metrics);
    const original = identity === null ? undefined : this.seen.get(identity);
    if (original && parent && !this.isAncestor(original, parent)) {
      adopt(parent, original);
      return;
    }
    const wrappers = identity === null ? visit.wrappers : [...visit.wrappers, identity];
    if (children.length === 1 && (isWrapper(name) || isCodegen(name))) {
      const codegenGroup = isCodegen(name) ? this.addGroup(name, metrics) : null;
      this.stack.push({ node: children[0], parent, codegenGroup, depth: depth + 1, wrappers });
      return;
    }
    // A subquery hangs below the operator that uses it, but runs apart.
    const codegenGroup = name.includes('Subquery') ? null : visit.codegenGroup;
    const operator = this.addOperator(name, node, metrics, parent, codegenGroup);
    for (const key of wrappers) this.seen.set(key, operator);
    const pending = isReuse(name) ? this.reused : this.stack;
    for (const child of children.toReversed()) {
      pending.push({ node: child, parent: operator, codegenGroup, depth: depth + 1, wrappers: [] });
    }
  }

  private isAncestor(candidate: Operator, operator: Operator): boolean {
    let id: number | null = operator.id;
    while (id !== null && id > candidate.id) id = this.plan.operators[id].parentId;
    return id === candidate.id;
  }

  private addGroup(name: string, metrics: Json[]): number {
    this.evidence.byGroup.push(this.stagesOf(metrics));
    return this.plan.codegenGroups.push({ name, metrics: this.valuesOf(metrics) }) - 1;
  }

  private addOperator(
    name: string,
    node: Json,
    metrics: Json[],
    parent: Operator | null,
    codegenGroup: number | null,
  ): Operator {
    const text = this.texts.of(sharedText(name), node);
    const operator: Operator = {
      id: this.plan.operators.length,
      name: text.name,
      description: text.description,
      metadata: text.metadata,
      parentId: parent?.id ?? null,
      childIds: [],
      codegenGroup,
      metrics: this.valuesOf(metrics),
      stageIds: this.stagesOf(metrics),
    };
    if (crossesStages(operator)) {
      const written = metrics.filter((metric) => /^(shuffle \w+ written|data size)$/.test(metricName(metric)));
      this.evidence.writersByExchange.set(operator.id, this.stagesOf(written));
    }
    if (parent) adopt(parent, operator);
    this.plan.operators.push(operator);
    return operator;
  }

  private valuesOf(metrics: Json[]): OperatorMetric[] {
    const { updates } = this;
    if (!updates) return [];
    return metrics.map((metric) =>
      updates.metric(numberOf(metric.accumulatorId), sharedText(metricName(metric)), textOf(metric.metricType)),
    );
  }

  private stagesOf(metrics: Json[]): number[] {
    let stageIds: number[] = [];
    for (const metric of metrics) {
      const ids = this.updates?.stagesOf(numberOf(metric.accumulatorId));
      if (!ids || ids === stageIds) continue;
      if (stageIds.length === 0) stageIds = ascending(ids);
      else if (ids.some((id) => !stageIds.includes(id))) stageIds = ascending(stageIds.concat(ids));
    }
    return stageIds;
  }
}

/** Flattens a `sparkPlanInfo`. Without `updates`, the operators have neither metrics nor stages. */
export function buildPlan(root: Json | null, updates: QueryUpdates | null, texts: OperatorTexts): Plan {
  return root ? new PlanBuilder(root, updates, texts).plan : { operators: [], codegenGroups: [] };
}
