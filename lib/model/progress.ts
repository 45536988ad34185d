export interface Progress {
  readonly done: number;
  readonly total: number;
}

/** Reads `N/M`. Anything else, a total of zero or more done than there is to do gives nothing. */
export function parseProgress(text: string): Progress | undefined {
  const match = /^(\d{1,15})\/(\d{1,15})$/.exec(text.trim());
  if (!match) return undefined;
  const done = Number(match[1]);
  const total = Number(match[2]);
  return total > 0 && done <= total ? { done, total } : undefined;
}

export function formatProgress({ done, total }: Progress): string {
  return `${done}/${total}`;
}
