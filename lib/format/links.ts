import { isRecord } from '../model/json';

/** What an entry of the config's `links` is filled in from, in Argo's wire form. */
export interface LinkSubject {
  readonly metadata?: object;
  readonly status?: { readonly startedAt?: string | null; readonly finishedAt?: string | null };
  readonly workflow?: object;
}

/** Fills in each `${path}`. Values are escaped, so that a label or a name cannot send the link elsewhere. */
export function fillLink(url: string, subject: LinkSubject, nowMs: number): string {
  const epochOf = (time: string | null | undefined): number => (time ? Date.parse(time) : nowMs);
  const { status } = subject;
  const epochs = { startedAtEpoch: epochOf(status?.startedAt), finishedAtEpoch: epochOf(status?.finishedAt) };
  return url.replace(/\$\{([^}]*)\}/g, (_, path: string) => {
    const value = lookUp({ ...subject, status: { ...status, ...epochs } }, path);
    const text = typeof value === 'string' || typeof value === 'number' ? String(value) : '';
    return encodeURIComponent(text).replaceAll('%3A', ':');
  });
}

/** The keys of labels and annotations may hold dots themselves. */
function lookUp(value: unknown, path: string): unknown {
  if (!isRecord(value)) return undefined;
  const dot = path.indexOf('.');
  return dot < 0 || path in value ? value[path] : lookUp(value[path.slice(0, dot)], path.slice(dot + 1));
}
