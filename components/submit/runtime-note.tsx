import { Box, type LucideIcon, Server, Shield, TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Runtime } from '@/lib/model/node';
import { useSettings } from '../shell/settings';

const NOTES: Partial<Record<Runtime, readonly [LucideIcon, string]>> = {
  pod: [Server, 'Steps run as pods on the cluster.'],
  container: [Box, 'Steps run in containers on the server, each in its image.'],
  sandbox: [Shield, 'Steps run in a sandbox on the server, with its programs. Their images are not used.'],
  process: [
    TriangleAlert,
    'Steps run as plain processes on the server, with its user’s rights. Their images are not used.',
  ],
};

export function RuntimeNote(): ReactNode {
  const { runtime } = useSettings();
  const [Icon, words] = (runtime && NOTES[runtime]) ?? [];
  if (!Icon) return null;
  return (
    <p className="flex gap-2 text-xs text-muted">
      <Icon aria-hidden className="mt-px size-3.5 shrink-0" />
      {words}
    </p>
  );
}
