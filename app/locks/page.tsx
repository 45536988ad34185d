import type { Metadata } from 'next';
import type { ReactNode } from 'react';
import { LocksScreen } from '@/components/locks/locks-screen';

export const metadata: Metadata = { title: 'Locks' };

export default function LocksPage(): ReactNode {
  return <LocksScreen />;
}
