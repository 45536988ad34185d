'use client';
import { Play, Save } from 'lucide-react';
import { type ReactNode, useRef, useState } from 'react';
import { plural } from '@/lib/format/quantities';
import type { StringMap } from '@/lib/model/objects';
import { ManifestEditor } from '../editor/manifest-editor';
import { reviewDraft, useDraftCheck } from '../editor/use-draft';
import { useBlockedReason } from '../shell/rights';
import { Button } from '../ui/button';
import { Field, Input } from '../ui/inputs';
import { useNavigate } from '../ui/navigation';
import { PageHeader } from '../ui/page-header';
import { ParameterForm, toAssignments, withDefaults } from '../ui/parameter-form';
import { ErrorState, Notice } from '../ui/states';
import { toast } from '../ui/toast';
import { useAction } from '../ui/use-action';
import { useShortcuts } from '../ui/use-shortcuts';
import { type DraftKind, useDraft } from './drafts';
import { ReplaceDialog, ReplaceNotice, replacedBy } from './replacements';
import { applyText, pathOfApplied, toStore } from './requests';
import { RuntimeNote } from './runtime-note';
import { Sources } from './sources';

const FORM_ID = 'submission';
const CRUMBS = {
  run: [{ label: 'Runs', href: '/workflows' }],
  template: [{ label: 'Templates', href: '/workflow-templates' }],
  schedule: [{ label: 'Schedules', href: '/cron-workflows' }],
};

export function ManifestForm({ kind, ...first }: { kind: DraftKind; namespace: string }): ReactNode {
  const navigate = useNavigate();
  const form = useRef<HTMLFormElement>(null);
  const { text: draft, setText, earlier } = useDraft(kind);
  // The draft is removed once it is submitted, but stays on show until the next page is there.
  const [submitted, setSubmitted] = useState<string>();
  const text = submitted ?? draft;
  const [namespace, setNamespace] = useState(first.namespace);
  const [edited, setEdited] = useState<{ declared: string; values: StringMap }>();
  const check = useDraftCheck(text, namespace);
  const objects = check.draft?.objects ?? [];
  const startsRun = objects.length > 0 ? objects.some((each) => each.kind === 'Workflow') : kind === 'run';
  const workflows = objects.filter((each) => each.kind === 'Workflow').length;
  // A field would set its parameter in every workflow of the text.
  const parameters = (startsRun && workflows <= 1 && check.blueprint?.spec.arguments?.parameters) || [];
  // What was typed belongs to these declarations, and does not carry over to another manifest's.
  const declared = JSON.stringify([check.blueprint?.spec.entrypoint, parameters]);
  const values = edited?.declared === declared ? edited.values : {};

  const submission = useAction(() => applyText(text, namespace, toAssignments(withDefaults(parameters, values))), {
    onSuccess(applied) {
      const path = pathOfApplied(applied);
      setText(undefined);
      if (path) {
        setSubmitted(text);
        navigate(path);
      } else toast(`Saved ${plural(applied.length, 'object')}`);
    },
  });
  // Asked afresh, since the check on show may be of an earlier text, or from before somebody stored that name.
  const review = useAction(async () => replacedBy((await reviewDraft(text, namespace)).objects), {
    onSuccess: (replaced) => replaced.length === 0 && submission.start(),
  });
  const error = review.error ?? submission.error;
  const isLeaving = submitted !== undefined;
  const blockedReason =
    useBlockedReason(...objects.map(toStore)) ??
    check.blockedReason ??
    (Object.keys(values).length > 0 && !check.isCurrent ? 'Checking the manifest…' : undefined);
  useShortcuts({ 'mod+Enter': () => form.current?.requestSubmit() });

  function edit(next: string): void {
    setText(next);
    if (review.isError) review.reset();
    if (submission.isError) submission.reset();
  }
  function replace(next: string): void {
    edit(next);
    setEdited(undefined);
  }

  return (
    <>
      <PageHeader
        crumbs={CRUMBS[kind]}
        title={`New ${kind}`}
        actions={
          <Button
            type="submit"
            form={FORM_ID}
            variant="primary"
            icon={startsRun ? Play : Save}
            busy={review.isPending || submission.isPending || isLeaving}
            disabledReason={blockedReason}
          >
            {startsRun ? 'Submit' : 'Save'}
          </Button>
        }
      />
      <ManifestEditor
        text={text}
        onChange={edit}
        check={check}
        toolbar={<Sources forRun={kind === 'run'} onText={replace} />}
      >
        <form
          ref={form}
          id={FORM_ID}
          className="space-y-4 border-t bg-surface p-4 md:max-h-[55%] md:overflow-y-auto"
          onSubmit={(event) => {
            event.preventDefault();
            if (!blockedReason && !isLeaving && !submission.isPending) review.start();
          }}
        >
          {error && (
            <ErrorState title="The server refused it" help="manifests" error={error}>
              Your text is kept.
            </ErrorState>
          )}
          {earlier !== undefined && (
            <Notice>
              You left a draft here that was never {kind === 'run' ? 'submitted' : 'saved'}.{' '}
              <button type="button" className="link" onClick={() => replace(earlier)}>
                Go on with that draft
              </button>
            </Notice>
          )}
          <ReplaceNotice replaced={replacedBy(objects)} />
          {workflows > 1 && (
            <Notice>This starts {workflows} runs, each with the parameters in its own manifest.</Notice>
          )}
          <div className="grid gap-x-6 gap-y-4 lg:grid-cols-2">
            <Field label="Namespace" hint="Used where the manifest names none.">
              {(control) => (
                <Input {...control} required value={namespace} onChange={(event) => setNamespace(event.target.value)} />
              )}
            </Field>
            {parameters.length > 0 && (
              <ParameterForm
                parameters={parameters}
                values={values}
                onChange={(next) => setEdited({ declared, values: next })}
              />
            )}
          </div>
          <RuntimeNote />
        </form>
      </ManifestEditor>
      {review.data && review.data.length > 0 && (
        <ReplaceDialog
          replaced={review.data}
          onClose={review.reset}
          onConfirm={() => {
            review.reset();
            submission.start();
          }}
        />
      )}
    </>
  );
}
