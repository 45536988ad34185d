import { useState } from 'react';

/** `value`, or while that is unset, the last one that was given with the same `scope`. */
export function useLastValue<Value>(value: Value | undefined, scope: string): Value | undefined {
  const [last, setLast] = useState({ value, scope });
  if (value !== undefined && (value !== last.value || scope !== last.scope)) setLast({ value, scope });
  return value ?? (scope === last.scope ? last.value : undefined);
}
