import type { Metadata } from 'next';
import type { ReactNode } from 'react';
import { FlyteRunsScreen } from '@/components/flyte/runs-screen';

export const metadata: Metadata = { title: 'Flyte runs' };

export default function FlyteRunsPage(): ReactNode {
  return <FlyteRunsScreen />;
}
