import type { ReactNode } from 'react';
import type { Blueprint } from '@/lib/catalog/entries';

export function BlueprintGraph({ blueprint }: { blueprint: Blueprint }): ReactNode {
  return <p className="m-auto text-muted">{blueprint.spec.entrypoint}</p>;
}
