import type { ReactNode } from 'react';
import { HomeScreen } from '@/components/attention/home-screen';

export default function HomePage(): ReactNode {
  return <HomeScreen />;
}
