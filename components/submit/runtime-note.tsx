import { Box, type LucideIcon, Shield, TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import { RUNTIME_EFFECTS, RUNTIME_NAMES } from '@/lib/api/runtimes';
import type { RuntimeStatus } from '@/lib/api/settings';
import { useRuntimeStatus } from '../shell/runtime-choice';

const ICONS: Record<RuntimeStatus['runtime'], LucideIcon> = { container: Box, sandbox: Shield, process: TriangleAlert };

export function RuntimeNote(): ReactNode {
  const { data } = useRuntimeStatus();
  if (!data) return null;
  const { runtime, choice } = data;
  const Icon = ICONS[runtime];
  return (
    <p className="flex gap-2 text-xs text-muted">
      <Icon aria-hidden className="mt-px size-3.5 shrink-0" />
      {choice === 'needed'
        ? `No container engine works here. The examples run ${RUNTIME_NAMES[runtime]}; other workflows ask you first.`
        : `Steps ${RUNTIME_EFFECTS[runtime]}.`}
    </p>
  );
}
