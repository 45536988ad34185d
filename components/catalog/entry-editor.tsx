'use client';
import { Save } from 'lucide-react';
import type { ReactNode } from 'react';
import type { CatalogEntry } from '@/lib/catalog/entries';
import { stringifyJson } from '@/lib/model/json-text';
import { CRON_WORKFLOW } from '@/lib/model/kinds';
import type { CronWorkflow } from '@/lib/model/manifest';
import type { KubeObject } from '@/lib/model/objects';
import { ManifestEditor } from '../editor/manifest-editor';
import { useDraftCheck } from '../editor/use-draft';
import { useBlockedReason } from '../shell/rights';
import { useSettings } from '../shell/settings';
import { applyText, toStore } from '../submit/requests';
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

function withoutSuspend(yaml: string): string {
  return yaml.replace(/^ {2}suspend: (?:true|false)\n/m, '');
}

/** Suspend and Resume are buttons on the same page. An edit that left `suspend` alone must not undo them. */
async function withStoredSuspension(text: string, from: string, stored: KubeObject): Promise<string> {
  if (stored.kind !== CRON_WORKFLOW.kind) return text;
  const { readManifests } = await import('@/lib/language/manifests');
  const [edited = [], [original] = []] = [text, from].map((each) =>
    readManifests(each).documents.map(({ value }) => value as CronWorkflow),
  );
  const { suspend } = (stored as CronWorkflow).spec;
  if (Boolean(suspend) === Boolean(original?.spec.suspend)) return text;
  const isStored = (each: CronWorkflow): boolean =>
    each.kind === stored.kind && each.metadata.name === stored.metadata.name;
  return edited
    .map((each) => stringifyJson(isStored(each) ? { ...each, spec: { ...each.spec, suspend } } : each))
    .join('\n---\n');
}

export function EntryEditor({ entry: { object, yaml } }: { entry: CatalogEntry<KubeObject> }): ReactNode {
  const { uid, name } = object.metadata;
  const { namespace: defaultNamespace } = useSettings();
  const namespace = object.metadata.namespace || defaultNamespace;
  const [edit, setEdit] = useSavedDraft<ManifestEdit>(`edit:${uid}`);
  const text = edit?.text ?? yaml;
  const check = useDraftCheck(text, namespace);
  const saving = useAction(
    async () => applyText(await withStoredSuspension(text, edit?.from ?? yaml, object), namespace),
    {
      onSuccess(applied) {
        setEdit(undefined);
        toast(`Saved ${applied.map((each) => each.name).join(', ')}`);
      },
    },
  );
  const others =
    check.draft?.objects.filter(
      (each) => each.kind !== object.kind || each.name !== name || each.namespace !== object.metadata.namespace,
    ) ?? [];
  const blockedReason =
    useBlockedReason(...(check.draft?.objects ?? []).map(toStore)) ??
    (text === yaml ? 'Nothing has changed' : check.blockedReason);
  useShortcuts({ 'mod+Enter': () => blockedReason ?? saving.start() });

  return (
    <ManifestEditor text={text} onChange={(next) => setEdit({ from: edit?.from ?? yaml, text: next })} check={check}>
      <div className="space-y-3 border-t bg-surface p-4">
        {saving.error && (
          <ErrorState title="It could not be saved" help="manifests" error={saving.error}>
            Your text is kept.
          </ErrorState>
        )}
        {edit && withoutSuspend(edit.from) !== withoutSuspend(yaml) && !saving.isPending && (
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
