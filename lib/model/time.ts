/** RFC 3339 in whole seconds, as Kubernetes writes times. */
export function toTimestamp(ms: number): string {
  return `${new Date(ms).toISOString().slice(0, 19)}Z`;
}

export const MINUTE_MS = 60_000;
export const DAY_MS = 86_400_000;
