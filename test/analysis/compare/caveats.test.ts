import assert from 'node:assert/strict';
import { START_MS } from '../../builders/application';
import { caveatKinds, compare, twoCopies } from '../../builders/compared-runs';

describe('caveats', () => {
  const reading = (inputRecords, more = []) => ({ stages: [{ tasks: [{ durationMs: 5000, inputRecords }, ...more] }] });

  it('name a different input size, but not a retry or a small drift', () => {
    assert.match(
      compare(reading(1000), reading(500)).caveats[0].message,
      /input differs: 1,000 → 500 rows read \(−50%\)/,
    );
    assert.deepEqual(compare(reading(1000), reading(1040)).caveats, []);
    assert.deepEqual(
      compare(reading(1000), reading(1000, [{ durationMs: 1, inputRecords: 900, failure: {} }])).caveats,
      [],
    );
  });

  it('name a different cluster and Spark version, but not a replaced executor', () => {
    const larger = compare(twoCopies(), { ...twoCopies(), executors: [{}, {}], sparkVersion: '3.5.5' });
    assert.deepEqual(caveatKinds(larger), ['cluster', 'spark-version']);
    assert.match(larger.caveats[0].message, /2 cores on 1 executor of 1.0 GiB → 4 cores on 2 executors/);
    assert.equal(larger.coreHoursChange.toFixed(4), (40 / 3600).toFixed(4));
    const replaced = [{ removedMs: START_MS + 10_000 }, { addedMs: START_MS + 10_000 }];
    assert.deepEqual(compare(twoCopies(), { ...twoCopies(), executors: replaced }).caveats, []);
  });
});
