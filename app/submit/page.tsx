import type { Metadata } from 'next';
import type { ReactNode } from 'react';
import { SubmitScreen } from '@/components/submit/submit-screen';

export const metadata: Metadata = { title: 'Submit' };

export default function SubmitPage(): ReactNode {
  return <SubmitScreen />;
}
