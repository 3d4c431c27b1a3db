import type { PlacedShare } from '../../code/match/places/parts';
import type { Application } from '../../model/application';
import type { SourceLocation } from '../../model/finding';
import type { Profile, ProfilePart } from '../../model/profile';
import { ACTIVITIES } from '../../time/activity';
import type { Part } from '../../time/ledger';
import type { FoldedPart } from './folding';
import { costliestFirst, linesOf, timesOf } from './lines';
import { Names } from './names';

type Placing = (part: Part) => PlacedShare<SourceLocation>[];

const unplaced: Placing = ({ expression }) => [{ share: 1, expression, source: null }];

function partsOf(part: FoldedPart, names: Names, place: Placing): ProfilePart[] {
  const { activity, measured, stageIds, repeats, firstStage } = part;
  const query = repeats && names.query(repeats.first, repeats.count);
  const stage = firstStage && names.stage(firstStage.attempt);
  const operator = repeats && part.operator && names.operator(repeats.first, part.operator);
  return place(part).map(({ share, expression: placed, source }) => {
    const expression = part.query && part.operator && placed && names.expression(part.query, part.operator, placed);
    const label = expression ?? operator?.title ?? stage?.title ?? ACTIVITIES[activity].label;
    return {
      activity,
      wallMs: share * part.wallMs,
      coreMs: share * part.coreMs,
      measured: measured && share === 1,
      label,
      query,
      stage,
      stageIds,
      operator,
      expression,
      source,
    };
  });
}

/** `shown` is the masked copy of the run that `ledger` is of. */
export function buildProfile(ledger: FoldedPart[], shown: Application, place?: Placing | null): Profile {
  const names = new Names(shown);
  const parts = ledger.flatMap((part) => partsOf(part, names, place ?? unplaced)).sort(costliestFirst);
  return {
    durationMs: Math.max(0, shown.endMs - shown.startMs),
    coreMs: timesOf(parts).coreMs,
    parts,
    lines: linesOf(parts),
  };
}
