import { useEffect, useEffectEvent, useState } from 'react';
import type { Delivery, TopicFault } from '@/lib/live/protocol';
import type { TopicMessage, TopicName, TopicParams } from '@/lib/live/topics';
import { follow } from './client';

/**
 * Follows a topic while mounted; with no `params`, nothing. `onMessage` hears each message once and in order, across
 * reconnections too. Returns why the server will not serve the topic, while that is so.
 */
export function useTopic<Name extends TopicName>(
  topic: Name,
  params: TopicParams<Name> | undefined,
  onMessage: (message: TopicMessage<Name>) => void,
): TopicFault | undefined {
  const key = JSON.stringify(params);
  const [failed, setFailed] = useState<{ key: string; fault: TopicFault }>();
  const deliver = useEffectEvent((followedKey: string, delivery: Delivery) => {
    if (followedKey !== key) return;
    setFailed('fault' in delivery ? { key, fault: delivery.fault } : undefined);
    if ('message' in delivery) onMessage(delivery.message as TopicMessage<Name>);
  });
  useEffect(
    () => (key ? follow(topic, JSON.parse(key), (delivery) => deliver(key, delivery)) : undefined),
    [topic, key],
  );
  return failed?.key === key ? failed?.fault : undefined;
}

export interface LiveValue<Value> {
  /** Unset until the first message. */
  readonly value?: Value;
  readonly fault?: TopicFault;
}

/** For a topic whose every message is its whole value. */
export function useLiveValue<Name extends TopicName>(
  topic: Name,
  params: TopicParams<Name> | undefined,
): LiveValue<TopicMessage<Name>> {
  const key = JSON.stringify(params);
  const [latest, setLatest] = useState<{ key: string; value: TopicMessage<Name> }>();
  const fault = useTopic(topic, params, (value) => setLatest({ key, value }));
  return { value: latest?.key === key ? latest?.value : undefined, fault };
}
