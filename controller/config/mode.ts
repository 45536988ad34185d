export const MODES = ['local', 'cluster', 'attach'] as const;
export type Mode = (typeof MODES)[number];
