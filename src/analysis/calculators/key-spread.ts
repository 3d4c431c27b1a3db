import { pythonColumnName } from '../../plan';

/** PySpark that finds the hot keys of a DataFrame. An event log holds no key values, so the user must run it. */
export function keySpreadSnippet(columns: string[], frame: string = 'df'): string {
  const keys =
    columns.length > 0 ? `[${columns.map(pythonColumnName).join(', ')}]` : '["key"]  # what you join or group by';
  return `from pyspark.sql import functions as F

keys = ${keys}
per_key = ${frame}.sample(0.01, seed=1).groupBy(keys).agg(F.count(F.lit(1)).alias("key_rows"))
per_key.orderBy(F.desc("key_rows")).show(10)
per_key.agg(F.expr("max(key_rows) / percentile_approx(key_rows, 0.5)").alias("max_to_median")).show()`;
}

/** What to do about the `max_to_median` that the snippet prints. */
export function keySpreadAdvice(maxToMedian: number): string {
  if (maxToMedian < 5) return 'The keys are even enough.';
  if (maxToMedian < 50) return 'For a join, let adaptive execution split the large partitions.';
  if (maxToMedian < 500) return 'Salt the key, in addition to adaptive execution.';
  return 'Process the hot keys apart from the rest, then union the results.';
}
