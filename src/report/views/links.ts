import { queryTitle, stageTitle } from '../../analysis/names/stage-names';
import type { Application } from '../../model/application';
import type { StageAttempt } from '../../model/stage';
import type { Route } from '../../protocol/route';
import type { Link } from '../../protocol/views/pages';

/** A page names this many of its neighbours of each kind; its tables hold the rest. */
const LINK_LIMIT = 6;

export function stageRoute({ stageId, attemptId }: StageAttempt): Extract<Route, { page: 'stage' }> {
  return { page: 'stage', stageId, attemptId };
}

export function stageLabel({ stageId, attemptId }: StageAttempt): string {
  return attemptId === 0 ? `Stage ${stageId}` : `Stage ${stageId} (retry ${attemptId})`;
}

export function jobRoute(jobId: number | null | undefined): Route | null {
  return typeof jobId === 'number' ? { page: 'job', jobId } : null;
}

export function queryRoute(queryId: number | null): Route | null {
  return queryId === null ? null : { page: 'query', queryId };
}

export function executorRoute(executorId: string): Route {
  return { page: 'executors', executorId };
}

/** Without `attemptIds`, a link leads to the stage's last attempt. */
export function stageLinks(
  app: Application,
  stageIds: readonly number[],
  noun: string = 'Stage',
  attemptIds: number[] = [],
): Link[] {
  return stageIds.slice(0, LINK_LIMIT).flatMap((stageId, position) => {
    const stage = app.stages.find((candidate) => candidate.stageId === stageId);
    return stage
      ? [
          {
            label: `${noun} ${stageId}: ${stageTitle(app, stage)}`,
            route: { page: 'stage', stageId, attemptId: attemptIds.at(position) },
          },
        ]
      : [];
  });
}

export function jobLinks(jobIds: number[]): Link[] {
  return jobIds.slice(0, LINK_LIMIT).map((jobId) => ({ label: `Job ${jobId}`, route: { page: 'job', jobId } }));
}

export function queryLinks(app: Application, queryId: number | null, noun: string = 'Query'): Link[] {
  const query = app.queries.find(({ id }) => id === queryId);
  if (!query) return [];
  return [{ label: `${noun} ${query.id}: ${queryTitle(query)}`, route: { page: 'query', queryId: query.id } }];
}

export function executorLinks(executorIds: string[]): Link[] {
  return executorIds.slice(0, LINK_LIMIT).map((id) => ({ label: executorLabel(id), route: executorRoute(id) }));
}

export function executorLabel(executorId: string): string {
  return executorId === 'driver' ? 'Driver' : `Executor ${executorId}`;
}
