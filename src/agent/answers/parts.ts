// What several answers show in the same way.
import type { SourceLocation } from '../../model/finding';
import { InputError } from '../../model/loading';
import type { FindingLink, Replies } from '../../protocol/views/pages';
import type { ViewRequest } from '../../protocol/views/requests';
import { placeOf, sourceFileName } from '../../report/report-input';
import type { Session } from '../../session/session';
import { unlessEmpty } from '../pages';
import type { Place } from '../tools/common';

const MOST = { stageIds: 8, findings: 5 };

export function placeIn(folder: string | undefined, source: SourceLocation): Place {
  const { cell, line, endLine, confidence } = source;
  return { file: sourceFileName(source, folder ?? null), cell, line, endLine, confidence };
}

/** "job.py:16". */
export function placeText(folder: string | undefined, source: SourceLocation): string {
  return placeOf(placeIn(folder, source).file, source) + (source.confidence === 'guessed' ? ' (a guess)' : '');
}

export function someStages(ids: readonly number[]): { stageIds: number[]; stageCount?: number } {
  return { stageIds: ids.slice(0, MOST.stageIds), stageCount: ids.length > MOST.stageIds ? ids.length : undefined };
}

export function linksTo(findings: FindingLink[]): Pick<FindingLink, 'id' | 'severity' | 'title'>[] | undefined {
  return unlessEmpty(findings.slice(0, MOST.findings).map(({ id, severity, title }) => ({ id, severity, title })));
}

/** `known` is ascending. A refusal that says what there is saves an agent from guessing again. */
export function checkId(noun: 'stage' | 'query', id: number, known: number[]): void {
  if (known.includes(id)) return;
  const advice = `Its ids run from ${known[0]} to ${known.at(-1)}, and profile with by="${noun}" gives the costliest.`;
  throw new InputError(
    'not-found',
    `The run has no ${noun} ${id}. ${known.length > 0 ? advice : 'It has none at all.'}`,
  );
}

export function viewOf<Request extends ViewRequest>(
  session: Session,
  request: Request,
): Promise<Replies[Request['view']]> {
  return session.view(request) as Promise<Replies[Request['view']]>;
}
