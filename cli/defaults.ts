export const DEFAULT_HOST = '127.0.0.1';
/** Argo's own, so that its clients find us where they look. */
export const DEFAULT_PORT = 2746;
export const DEFAULT_DATA_DIR = '.headway';
