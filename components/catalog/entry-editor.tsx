'use client';
import { Save } from 'lucide-react';
import type { ReactNode } from 'react';
import type { CatalogEntry } from '@/lib/catalog/entries';
import type { KubeObject } from '@/lib/model/objects';
import { ManifestEditor } from '../editor/manifest-editor';
import { useDraftCheck } from '../editor/use-draft';
import { useOfflineReason } from '../live/use-connection';
import { useSettings } from '../shell/settings';
import { applyText } from '../submit/requests';
import { Button } from '../ui/button';
import { useSavedDraft } from '../ui/saved-drafts';
import { ErrorState, Notice } from '../ui/states';
import { toast } from '../ui/toast';
import { useAction } from '../ui/use-action';
import { useShortcuts } from '../ui/use-shortcuts';

interface ManifestEdit {
  /** The stored manifest when the editing began. */
  readonly from: string;
  readonly text: string;
}

export function EntryEditor({ entry: { object, yaml } }: { entry: CatalogEntry<KubeObject> }): ReactNode {
  const { uid, name } = object.metadata;
  const { namespace: defaultNamespace } = useSettings();
  const namespace = object.metadata.namespace || defaultNamespace;
  const [edit, setEdit] = useSavedDraft<ManifestEdit>(`edit:${uid}`);
  const text = edit?.text ?? yaml;
  const check = useDraftCheck(text, namespace);
  const saving = useAction(() => applyText(text, namespace), {
    onSuccess(applied) {
      setEdit(undefined);
      toast(`Saved ${applied.map((each) => each.name).join(', ')}`);
    },
  });
  const others =
    check.draft?.objects.filter(
      (each) => each.kind !== object.kind || each.name !== name || each.namespace !== object.metadata.namespace,
    ) ?? [];
  const blockedReason = useOfflineReason() ?? (text === yaml ? 'Nothing has changed' : check.blockedReason);
  useShortcuts({ 'mod+Enter': () => blockedReason ?? saving.start() });

  return (
    <ManifestEditor text={text} onChange={(next) => setEdit({ from: edit?.from ?? yaml, text: next })} check={check}>
      <div className="space-y-3 border-t bg-surface p-4">
        {saving.error && (
          <ErrorState title="It could not be saved" error={saving.error}>
            Your text is kept.
          </ErrorState>
        )}
        {edit && edit.from !== yaml && !saving.isPending && (
          <Notice warning>
            It was changed elsewhere since you began. Saving overwrites that change; discard your edits to see it.
          </Notice>
        )}
        {others.map((each, index) => (
          <Notice key={index} warning>
            Saving {each.replaces ? 'replaces' : 'stores'} another object: {each.kind} {each.name}.
          </Notice>
        ))}
        <div className="flex flex-wrap items-center justify-end gap-2">
          <p className="mr-auto text-xs text-muted">Comments and the layout of the text are not stored.</p>
          {edit && <Button onClick={() => setEdit(undefined)}>Discard edits</Button>}
          <Button
            variant="primary"
            icon={Save}
            busy={saving.isPending}
            disabledReason={blockedReason}
            onClick={() => saving.start()}
          >
            Save
          </Button>
        </div>
      </div>
    </ManifestEditor>
  );
}
