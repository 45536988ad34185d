'use client';
import { type ReactNode, useMemo, useState } from 'react';
import type { WorkflowSpec } from '@/lib/model/manifest';
import { type Frozen, NEW_STATUS } from '@/lib/model/run';
import { NodeTree } from '@/lib/model/tree';
import { type Folds, withFold } from '@/lib/views/folds';
import { Outline } from '@/lib/views/outline';
import { type OutlineView, RunStoreProvider } from '../store/run-store';
import { GraphView } from './graph-view';

const METADATA = { namespace: '', uid: '', resourceVersion: '', creationTimestamp: '' };

interface SpecPreviewProps {
  /** Without an `entrypoint`, its first template is drawn. */
  spec: WorkflowSpec;
  /** What its `templateRef`s name; a step whose template is missing is drawn as one card. */
  templates?: Frozen['templates'];
}

/** The graph of a workflow that has not run. It fills its parent, which must have a height. */
export function SpecPreview({ spec, templates }: SpecPreviewProps): ReactNode {
  const [folds, setFolds] = useState<Folds>(new Map());
  const [selectedId, select] = useState<string>();
  const entrypoint = spec.entrypoint ?? spec.templates?.[0]?.name;
  const outline = useMemo(
    () =>
      new Outline({
        metadata: { ...METADATA, name: entrypoint ?? 'workflow' },
        spec: { ...spec, entrypoint },
        frozen: { templates },
        status: NEW_STATUS,
        nodes: NodeTree.empty,
      }),
    [spec, entrypoint, templates],
  );
  const view: OutlineView = {
    outline,
    folds,
    setOpen: (id, open) => setFolds(withFold(folds, id, open)),
    selected: outline.find(selectedId),
    select,
  };
  return (
    <RunStoreProvider view={view}>
      <div className="relative flex size-full min-h-48 flex-col">
        <GraphView preview />
      </div>
    </RunStoreProvider>
  );
}
