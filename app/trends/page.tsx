import type { Metadata } from 'next';
import type { ReactNode } from 'react';
import { TrendsScreen } from '@/components/trends/trends-screen';

export const metadata: Metadata = { title: 'Trends' };

export default function TrendsPage(): ReactNode {
  return <TrendsScreen />;
}
