import type { Metadata } from 'next';
import type { ReactNode } from 'react';
import { TemplatesScreen } from '@/components/templates/templates-screen';

export const metadata: Metadata = { title: 'Templates' };

export default function TemplatesPage(): ReactNode {
  return <TemplatesScreen />;
}
