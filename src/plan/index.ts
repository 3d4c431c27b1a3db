// The only folder that reads the text of a plan. Everything else asks these functions.
export { datasetName, hasWholeSchema, isColumnar, isNamedByPlan, usesObjectStore } from './datasets';
export * from './expression';
export {
  classOf,
  crossesStages,
  engineOf,
  isKind,
  isStateful,
  kindOf,
  kindSetOf,
  typedCallsOf,
  type Engine,
  type KindSet,
} from './kinds';
export { columnNames, inUserTerms, isSparkAlias, originOf, sourcesOf, type Origin } from './lineage';
export {
  canMeasure,
  isShuffleReadMetric,
  longestTimerMs,
  exclusiveTimeMs,
  measure,
  measureOfLargestTask,
  ownTimeMs,
  type Measure,
} from './measures';
export type * from './node';
export { frameName, joinCode, sideNames, sideOf, type JoinCode } from './print/join';
export { pythonColumnName, pythonString, toPySpark, toPySparkArguments } from './print/pyspark';
export { sqlName, toSql } from './print/sql';
export { argumentsText, operatorIdentity, operatorKey, operatorShape, shortNameOf, toText } from './print/text';
export { typeOf } from './print/terms';
export { nodeAs, nodeOf } from './read/operators';
export { parsePlanText, type PrintedOperator } from './read/printed-plan';
export * from './walk';
