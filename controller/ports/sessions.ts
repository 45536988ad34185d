/** Browsers' sessions. Each is encrypted with a secret that only its browser has. */
export interface SessionStore {
  /** `id` is hexadecimal. */
  get(id: string): Promise<string | undefined>;
  put(id: string, sealed: string, expiresMs: number): Promise<void>;
  delete(id: string): Promise<void>;
  deleteExpired(nowMs: number): Promise<void>;
}
