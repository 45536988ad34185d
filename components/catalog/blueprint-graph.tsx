'use client';
import dynamic from 'next/dynamic';
import type { ReactNode } from 'react';
import type { Blueprint } from '@/lib/catalog/entries';

const SpecPreview = dynamic(async () => (await import('../graph/spec-preview')).SpecPreview, { ssr: false });

/** Its parent must have a height. */
export function BlueprintGraph({ blueprint }: { blueprint: Blueprint }): ReactNode {
  return <SpecPreview spec={blueprint.spec} templates={blueprint.templates} />;
}
