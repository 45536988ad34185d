import type { Metadata } from 'next';
import type { ReactNode } from 'react';
import { AttentionScreen } from '@/components/attention/attention-screen';

export const metadata: Metadata = { title: 'Attention' };

export default function AttentionPage(): ReactNode {
  return <AttentionScreen />;
}
