import type { Metadata } from 'next';
import type { PageProps } from './search';

export async function titleByName({ params }: PageProps<{ name: string }>): Promise<Metadata> {
  return { title: (await params).name };
}
