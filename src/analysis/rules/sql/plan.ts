import type { Operator, Query } from '../../../model/query';
import { ancestorsOf, isKind, type Kind } from '../../../plan';
import type { RunContext } from '../../run-context';
import type { StageRun } from '../../../time/stage-run';

/** Every stage's operators of these kinds, each in the stage that ran it. */
export function operatorsOfKind(
  context: RunContext,
  ...kinds: Kind[]
): { stage: StageRun; query: Query; operator: Operator }[] {
  return context.stagesWith(...kinds).flatMap((stage) => {
    const { query } = stage;
    return query ? stage.operatorsOf(...kinds).map((operator) => ({ stage, query, operator })) : [];
  });
}

/** The broadcast whose rows this stage computes. */
export function broadcastFedBy({ query, operators }: StageRun): Operator | undefined {
  if (!query || operators.length === 0) return undefined;
  const above = [operators[0], ...ancestorsOf(query.plan, operators[0])];
  const exchange = above.find((operator) => isKind(operator, 'exchange', 'broadcast', 'reuse'));
  return isKind(exchange, 'broadcast') ? exchange : undefined;
}
