import { useEffect, useState } from 'react';
import { type ClusterEvent, fromClusterEvent, type HistoryEvent } from '@/lib/views/events';
import { useSettings } from '../../shell/settings';
import { fileUrl } from '../../ui/api';

/** What Kubernetes says of a pod or a Workflow, on a cluster, for as long as it keeps it. */
export function useClusterEvents(
  namespace: string,
  kind: 'Pod' | 'Workflow',
  name: string | undefined,
): HistoryEvent[] {
  const isOnCluster = useSettings().mode !== 'local';
  const [events, setEvents] = useState<Readonly<Record<string, HistoryEvent>>>({});
  useEffect(() => {
    if (!isOnCluster || !name) return undefined;
    const query = { 'listOptions.fieldSelector': `involvedObject.kind=${kind},involvedObject.name=${name}` };
    const source = new EventSource(fileUrl(`/api/v1/stream/events/${namespace}`, query));
    source.onmessage = ({ data }: MessageEvent<string>) => {
      const { result }: { result?: ClusterEvent } = JSON.parse(data);
      if (result) setEvents((known) => ({ ...known, [result.metadata.uid]: fromClusterEvent(result) }));
    };
    return () => source.close();
  }, [isOnCluster, namespace, kind, name]);
  return Object.values(events);
}
