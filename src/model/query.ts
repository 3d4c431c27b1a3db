import type { Properties } from './properties';

export interface OperatorMetric {
  /** Spark's label, such as `number of output rows`. */
  name: string;
  /** `sum`, `size` (bytes), `timing` (ms), `nsTiming` (ns), `average`, or a vendor's or connector's own. */
  type: string;
  /** Null when nothing reported a value, and for averages. */
  total: number | null;
  /** Over tasks; null for sums and when nothing reported a value. */
  spread: { min: number; median: number; max: number } | null;
}

export interface Operator {
  /** Its index in `Plan.operators`. */
  id: number;
  /** Spark's `nodeName`, trimmed. */
  name: string;
  /** Spark's `simpleString`. Only src/plan reads it, as it does `metadata`. */
  description: string;
  /** File scans have `Location`, `PartitionFilters`, `PushedFilters`, `DataFilters` and `ReadSchema`. */
  metadata: Properties;
  /** Null for the root. */
  parentId: number | null;
  /** Left side first. A `ReusedExchange` has the original exchange as its child, so a child can be shared. */
  childIds: number[];
  /** Index into `Plan.codegenGroups`; null outside whole-stage code generation. */
  codegenGroup: number | null;
  metrics: OperatorMetric[];
  /** The stages that ran it, ascending. An exchange has both its writing and its reading stages. */
  stageIds: readonly number[];
}

export interface CodegenGroup {
  /** Such as `WholeStageCodegen (2)`. */
  name: string;
  metrics: OperatorMetric[];
}

/**
 * Flat, so that no reader needs recursion: the root is first and a parent precedes the children it
 * owns. `InputAdapter`, `WholeStageCodegen` and `…QueryStage` wrappers are not operators.
 */
export interface Plan {
  operators: Operator[];
  codegenGroups: CodegenGroup[];
}

/** A SQL execution. */
export interface Query {
  id: number;
  /** Differs from `id` for nested work, whose time is already inside the root's. */
  rootId: number;
  description: string;
  details: string;
  status: 'RUNNING' | 'COMPLETED' | 'FAILED';
  errorMessage: string | null;
  submittedMs: number;
  completedMs: number | null;
  jobIds: number[];
  /** What differs from the launch configuration, from `modifiedConfigs` and its jobs' properties. */
  configOverrides: Properties;
  /** The last adaptive plan. */
  plan: Plan;
  /** The plan before adaptive execution, without metrics; null when it never changed. */
  initialPlan: Plan | null;
  planText: string;
}
