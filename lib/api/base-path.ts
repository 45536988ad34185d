/** Empty, or such as `/headway`. Next.js fixes it when the dashboard is built. */
export const BASE_PATH: string = process.env.HEADWAY_BASE_PATH ?? '';

/** For `fetch`, `EventSource` and plain anchors. Next's `Link` and router add the base path themselves. */
export function withBasePath(path: string): string {
  return BASE_PATH + path;
}
