import type { SourceRange } from '../../model/finding';
import type { ProfileLine, ProfilePart, Times } from '../../model/profile';

const LISTED_PER_LINE = 8;

export const costliestFirst = (first: Times, second: Times): number => second.wallMs - first.wallMs;

export const wallMsOf = (items: Times[]): number => items.reduce((sum, { wallMs }) => sum + wallMs, 0);

export const timesOf = (items: Times[]): Times => ({
  wallMs: wallMsOf(items),
  coreMs: items.reduce((sum, { coreMs }) => sum + coreMs, 0),
});

export const lineKey = (source: SourceRange | null): string | null =>
  source && `${source.line} ${source.cell ?? ''} ${source.file}`;

export interface Group<Key, Item> extends Times {
  key: Key;
  items: Item[];
}

/** Costliest first. What has no key is left out. */
export function totalsBy<Key, Item extends Times>(
  items: Item[],
  keyOf: (item: Item) => Key | null,
): Group<Key, Item>[] {
  const groups = new Map<Key, Item[]>();
  for (const item of items) {
    const key = keyOf(item);
    if (key !== null && !groups.get(key)?.push(item)) groups.set(key, [item]);
  }
  return Array.from(groups, ([key, members]) => {
    const { wallMs, coreMs } = timesOf(members);
    return { key, items: members, wallMs, coreMs };
  }).sort(costliestFirst);
}

/** `parts` are costliest first. */
export function linesOf(parts: ProfilePart[]): ProfileLine[] {
  return totalsBy(parts, ({ source }) => lineKey(source)).flatMap(({ items, wallMs, coreMs }) => {
    const [{ source }] = items;
    if (!source) return [];
    const byActivity = totalsBy(items, ({ activity }) => activity);
    const byLabel = totalsBy(items, ({ label }) => label).slice(0, LISTED_PER_LINE);
    const byStage = totalsBy(items, ({ stage }) => stage?.id ?? null).slice(0, LISTED_PER_LINE);
    return {
      source,
      wallMs,
      coreMs,
      estimatedMs: wallMsOf(items.filter(({ measured }) => !measured)),
      guessedMs: wallMsOf(items.filter((part) => part.source?.confidence === 'guessed')),
      activities: byActivity.map(({ key, wallMs, coreMs }) => ({ activity: key, wallMs, coreMs })),
      operators: byLabel.map(({ key, wallMs, coreMs }) => ({ label: key, wallMs, coreMs })),
      stageIds: byStage.map(({ key }) => key),
    };
  });
}
