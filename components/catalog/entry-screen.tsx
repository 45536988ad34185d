'use client';
import { FileQuestion, Trash2 } from 'lucide-react';
import { useSearchParams } from 'next/navigation';
import { type ReactNode, useState } from 'react';
import type { CatalogEntry } from '@/lib/catalog/entries';
import { ANNOTATION } from '@/lib/model/labels';
import type { KubeObject, ObjectKey } from '@/lib/model/objects';
import type { LiveValue } from '../live/use-topic';
import { useBlockedReason } from '../shell/rights';
import { api } from '../ui/api';
import { Badge } from '../ui/badge';
import { Button, ButtonLink, IconButton } from '../ui/button';
import { Dialog } from '../ui/dialog';
import { setSearchParams, useNavigate } from '../ui/navigation';
import { PageHeader } from '../ui/page-header';
import { EmptyState, ErrorState, Skeleton } from '../ui/states';
import { Tabs } from '../ui/tabs';
import { toast } from '../ui/toast';
import { useAction } from '../ui/use-action';
import { EntryEditor } from './entry-editor';

const TABS = [
  { value: 'overview', label: 'Overview' },
  { value: 'manifest', label: 'Manifest' },
] as const;

interface EntryScreenProps<T extends KubeObject> {
  objectKey: ObjectKey;
  noun: 'template' | 'schedule';
  list: { label: string; href: string };
  /** Its address in Argo's API. */
  apiPath: string;
  /** Its kind's plural. */
  resource: string;
  deleteConsequence: string;
  entry: LiveValue<CatalogEntry<T> | 'absent'>;
  actions: (entry: CatalogEntry<T>) => ReactNode;
  overview: (entry: CatalogEntry<T>) => ReactNode;
}

/** The page of one template or schedule. */
export function EntryScreen<T extends KubeObject>(props: EntryScreenProps<T>): ReactNode {
  const { objectKey, noun, list, actions, overview } = props;
  const { value, fault } = props.entry;
  const entry = value === 'absent' ? undefined : value;
  const tab = useSearchParams().get('tab') === 'manifest' ? 'manifest' : 'overview';
  return (
    <>
      <PageHeader
        crumbs={[list]}
        title={objectKey.name}
        actions={
          entry && (
            <>
              <DeleteButton {...props} />
              {actions(entry)}
            </>
          )
        }
      >
        <Badge>{objectKey.namespace || 'cluster-wide'}</Badge>
      </PageHeader>
      {fault ? (
        <ErrorState title={`The ${noun} could not be loaded`} error={fault} className="m-4" />
      ) : value === 'absent' ? (
        <EmptyState
          icon={FileQuestion}
          title={`There is no ${noun} “${objectKey.name}”`}
          actions={<ButtonLink href={list.href}>See all {noun}s</ButtonLink>}
        >
          It may have been deleted.
        </EmptyState>
      ) : (
        <>
          <Tabs
            label="Views"
            tabs={TABS}
            value={tab}
            onChange={(next) => setSearchParams({ tab: next === 'manifest' ? next : undefined })}
            className="border-b bg-surface"
          />
          {entry && tab === 'manifest' ? (
            <EntryEditor key={entry.object.metadata.uid} entry={entry} />
          ) : (
            <div className="flex-1 overflow-y-auto">
              <div className="mx-auto max-w-7xl space-y-6 p-4 md:p-6">
                {entry && <About annotations={entry.object.metadata.annotations} />}
                {entry ? overview(entry) : <Skeleton className="h-72" />}
              </div>
            </div>
          )}
        </>
      )}
    </>
  );
}

function About({ annotations = {} }: Pick<KubeObject['metadata'], 'annotations'>): ReactNode {
  const { [ANNOTATION.title]: title, [ANNOTATION.description]: description } = annotations;
  if (!title && !description) return null;
  return (
    <div className="max-w-3xl space-y-1 wrap-anywhere">
      {title && <h2 className="text-lg font-semibold tracking-tight">{title}</h2>}
      {description && <p className="whitespace-pre-line text-muted">{description}</p>}
    </div>
  );
}

function DeleteButton<T extends KubeObject>({
  objectKey,
  noun,
  list,
  apiPath,
  resource,
  deleteConsequence,
}: EntryScreenProps<T>): ReactNode {
  const [isConfirming, setConfirming] = useState(false);
  const navigate = useNavigate();
  const blockedReason = useBlockedReason({ verb: 'delete', resource, ...objectKey });
  const deletion = useAction(() => api(apiPath, { method: 'DELETE' }), {
    onSuccess() {
      toast(`Deleted ${objectKey.name}`);
      navigate(list.href);
    },
  });
  const close = (): void => setConfirming(false);
  return (
    <>
      <IconButton
        icon={Trash2}
        label={`Delete this ${noun}`}
        disabledReason={blockedReason}
        onClick={() => setConfirming(true)}
      />
      <Dialog
        open={isConfirming}
        title={`Delete ${objectKey.name}?`}
        description={deleteConsequence}
        onClose={close}
        footer={
          <>
            <Button onClick={close}>Cancel</Button>
            <Button variant="danger" busy={deletion.isPending} onClick={() => deletion.start()}>
              Delete
            </Button>
          </>
        }
      >
        {deletion.error && <ErrorState title="It could not be deleted" error={deletion.error} />}
      </Dialog>
    </>
  );
}
