import assert from 'node:assert/strict';
import { formatRelativeChange } from '../../../src/analysis/compare/figures';

describe('a relative change', () => {
  it('never rounds to nothing or to everything', () => {
    const pairs = [
      [5, 5],
      [0, 5],
      [1000, 1001],
      [1000, 1],
      [1000, 0],
      [10, 250],
    ];
    assert.deepEqual(
      pairs.map(([was, now]) => formatRelativeChange(was, now)),
      ['same', 'new', '≈0%', '−99%', '−100%', '+2,400%'],
    );
  });
});
