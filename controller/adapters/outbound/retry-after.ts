/** The wait that a Retry-After header asks for, in seconds or until a date. NaN if it asks for none. */
export function retryAfterMs(header: unknown, nowMs: number): number {
  const asked = String(header);
  return /^\d+$/.test(asked) ? Number(asked) * 1000 : Date.parse(asked) - nowMs;
}
