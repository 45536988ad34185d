import { Box, type LucideIcon, Server, Shield, TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import { RUNTIME_EFFECTS, RUNTIME_NAMES } from '@/lib/api/runtimes';
import type { RuntimeStatus } from '@/lib/api/settings';
import { useRuntimeStatus } from '../shell/runtime-choice';
import { useSettings } from '../shell/settings';

const ICONS: Record<RuntimeStatus['runtime'], LucideIcon> = { container: Box, sandbox: Shield, process: TriangleAlert };

function noteOf({ runtime, choice }: RuntimeStatus): string {
  return choice === 'needed'
    ? `No container engine works here. The examples run ${RUNTIME_NAMES[runtime]}; other workflows ask you first.`
    : `Steps ${RUNTIME_EFFECTS[runtime]}.`;
}

export function RuntimeNote(): ReactNode {
  const { data } = useRuntimeStatus();
  if (useSettings().mode === 'local' && !data) return null;
  const Icon = data ? ICONS[data.runtime] : Server;
  return (
    <p className="flex gap-2 text-xs text-muted">
      <Icon aria-hidden className="mt-px size-3.5 shrink-0" />
      {data ? noteOf(data) : 'Steps run as pods on the cluster.'}
    </p>
  );
}
