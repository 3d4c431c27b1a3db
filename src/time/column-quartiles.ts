// Quartiles of a million tasks in a few milliseconds: values are counted into buckets, and few are ever sorted.
import { select } from '../model/select';
import { quartiles, QUANTILES } from './quantiles';

const SAMPLES = 1000;
/** The buckets span a sample less this many values at each end, so that outliers do not crowd the rest into one. */
const OUTLIERS = 5;
/** The first and the last hold all that lies beyond the span. */
const BUCKETS = 1 << 12;

function isConstant(column: Float64Array, rows: readonly number[]): boolean {
  const first = column[rows[0]];
  for (let position = 1; position < rows.length; position++) if (column[rows[position]] !== first) return false;
  return true;
}

class Histogram {
  readonly counts = new Int32Array(BUCKETS);
  /** Each value's bucket, by its position in `rows`. */
  private readonly buckets: Uint16Array;
  min: number;
  max: number;
  /** Each bucket within the span holds one integer, as it does for most columns of milliseconds. */
  private isExact: boolean;

  constructor(
    private readonly column: Float64Array,
    private readonly rows: readonly number[],
    private readonly low: number,
    high: number,
  ) {
    this.buckets = new Uint16Array(rows.length);
    [this.min, this.max] = [low, high];
    const scale = Math.min(1, (BUCKETS - 3) / (high - low));
    this.isExact = this.fill(low, high, scale) && scale === 1;
  }

  /** The value at `rank` among those of a bucket. */
  valueAt(bucket: number, rank: number): number {
    if (this.isExact && bucket > 0 && bucket < BUCKETS - 1) return this.low + bucket - 1;
    const { column, rows, buckets } = this;
    const values = new Float64Array(this.counts[bucket]);
    for (let found = 0, position = -1; found < values.length; found++)
      values[found] = column[rows[(position = buckets.indexOf(bucket, position + 1))]];
    return select(values, rank);
  }

  /** Says whether every value is whole. */
  private fill(low: number, high: number, scale: number): boolean {
    const { column, rows, buckets, counts } = this;
    let fractions = 0;
    for (let position = 0; position < rows.length; position++) {
      const value = column[rows[position]];
      fractions += value - Math.floor(value);
      let bucket = 0;
      if (value < low) this.min = Math.min(this.min, value);
      else if (value <= high) bucket = 1 + (((value - low) * scale) | 0);
      else {
        this.max = Math.max(this.max, value);
        bucket = BUCKETS - 1;
      }
      buckets[position] = bucket;
      counts[bucket]++;
    }
    return fractions === 0;
  }
}

/** The same as `quartiles`. `rows` must not be empty. */
export function quartilesOf(column: Float64Array, rows: readonly number[]): number[] {
  if (rows.length <= SAMPLES) return quartiles(rows, (row) => column[row]);
  if (isConstant(column, rows)) return QUANTILES.map(() => column[rows[0]]);
  const sample = Float64Array.from(
    { length: SAMPLES },
    (_, at) => column[rows[Math.floor((at * rows.length) / SAMPLES)]],
  ).sort();
  const histogram = new Histogram(column, rows, sample[OUTLIERS], sample[SAMPLES - 1 - OUTLIERS]);
  const inner = QUANTILES.slice(1, -1).map((share) => {
    let rank = Math.floor(share * rows.length);
    let bucket = 0;
    while (rank >= histogram.counts[bucket]) rank -= histogram.counts[bucket++];
    return histogram.valueAt(bucket, rank);
  });
  return [histogram.min, ...inner, histogram.max];
}
