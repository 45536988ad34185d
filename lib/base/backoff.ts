export interface Backoff {
  readonly firstMs: number;
  readonly maxMs: number;
}

/** The delay doubles with each retry. `retries` is how many there have been, so 0 gives `firstMs`. */
export function backoffMs({ firstMs, maxMs }: Backoff, retries: number): number {
  return Math.min(firstMs * 2 ** retries, maxMs);
}
