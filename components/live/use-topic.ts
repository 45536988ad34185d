import { useEffect, useEffectEvent, useState } from 'react';
import { applyPatch } from '@/lib/live/merge-patch';
import type { Delivery, TopicFault } from '@/lib/live/protocol';
import type { TopicMessage, TopicName, TopicParams, TopicValue, ValueMessage, ValueName } from '@/lib/live/topics';
import { subscribe } from './client';

/**
 * Follows a topic while mounted; with no `params`, nothing. `onMessage` gets each message once and in order, across
 * reconnections too; after an error the topic restarts. Returns why the server will not serve the topic, while that is
 * so.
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
    () => (key ? subscribe(topic, JSON.parse(key), (delivery) => deliver(key, delivery)) : undefined),
    [topic, key],
  );
  return failed?.key === key ? failed?.fault : undefined;
}

export interface LiveValue<Value> {
  /** Unset until the first message. */
  readonly value?: Value;
  readonly fault?: TopicFault;
}

/** A topic that is one value, kept up to date. Parts that did not change keep their identity. */
export function useLiveValue<Name extends ValueName>(
  topic: Name,
  params: TopicParams<Name> | undefined,
): LiveValue<TopicValue<Name>> {
  const key = JSON.stringify(params);
  const [latest, setLatest] = useState<{ key: string; value: TopicValue<Name> }>();
  const fault = useTopic(topic, params, (delivered) => {
    const message = delivered as ValueMessage<TopicValue<Name>>;
    setLatest((before) => ('patch' in message ? applyPatch(before, message.patch) : { key, value: message.value }));
  });
  return { value: latest?.key === key ? latest?.value : undefined, fault };
}
