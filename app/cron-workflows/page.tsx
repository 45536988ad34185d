import type { Metadata } from 'next';
import type { ReactNode } from 'react';
import { CronsScreen } from '@/components/cron/crons-screen';

export const metadata: Metadata = { title: 'Schedules' };

export default function CronsPage(): ReactNode {
  return <CronsScreen />;
}
