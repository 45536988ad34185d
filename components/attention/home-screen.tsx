'use client';
import { useRouter } from 'next/navigation';
import { type ReactNode, useEffect } from 'react';
import { useLiveValue } from '../live/use-topic';

/** A page's own request may not read data, so it is the browser that chooses where to start. */
export function HomeScreen(): ReactNode {
  const { value: count, fault } = useLiveValue('attentionCount', {});
  const router = useRouter();
  const start = count ? '/attention' : (count === 0 || fault) && '/workflows';
  useEffect(() => {
    if (start) router.replace(start);
  }, [router, start]);
  return null;
}
