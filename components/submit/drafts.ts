import { useSearchParams } from 'next/navigation';
import { useState } from 'react';
import { setSearchParams, useNavigate } from '../ui/navigation';
import { useSavedDraft } from '../ui/saved-drafts';

const SPEC = `    entrypoint: greet
    arguments:
      parameters:
        - name: who
          value: world
    templates:
      - name: greet
        container:
          image: busybox
          command: [echo, "Hello, {{workflow.parameters.who}}"]
`;

/** What each kind of draft holds until it is edited. */
const STARTERS = {
  run: '',
  template: `apiVersion: argoproj.io/v1alpha1
kind: WorkflowTemplate
metadata:
  name: greeting
spec:
${SPEC.replace(/^ {2}/gm, '')}`,
  schedule: `apiVersion: argoproj.io/v1alpha1
kind: CronWorkflow
metadata:
  name: nightly
spec:
  schedules: ["0 2 * * *"]
  timezone: UTC
  concurrencyPolicy: Forbid
  workflowSpec:
${SPEC}`,
};

export type DraftKind = keyof typeof STARTERS;

/** Marks the address of a page whose text is the saved draft, so that a reload keeps it and a new page starts afresh. */
export const DRAFT_PARAMETER = 'draft';

interface Draft {
  readonly text: string;
  /** Unset removes the draft. */
  readonly setText: (text: string | undefined) => void;
  /** An unsaved draft of an earlier page, which can be taken up again. */
  readonly earlier?: string;
}

export function useDraft(kind: DraftKind): Draft {
  const [saved, save] = useSavedDraft<string>(`draft:${kind}`);
  const [isEditing, setEditing] = useState(useSearchParams().has(DRAFT_PARAMETER));
  // The first edit overwrites it in the browser's storage.
  const [overwritten, setOverwritten] = useState<string>();
  const earlier = isEditing ? overwritten : saved;
  return {
    text: (isEditing ? saved : undefined) ?? STARTERS[kind],
    earlier: earlier?.trim() ? earlier : undefined,
    setText(text) {
      if (!isEditing && text === undefined) return;
      if (!isEditing) setSearchParams({ [DRAFT_PARAMETER]: '1' });
      setOverwritten(text === earlier ? undefined : earlier);
      setEditing(true);
      save(text);
    },
  };
}

/** Gives the function that opens the editor of a new run with this text. */
export function useEditAsRun(): (text: string) => void {
  const [, save] = useSavedDraft<string>('draft:run');
  const navigate = useNavigate();
  return (text) => {
    save(text);
    navigate(`/submit?${DRAFT_PARAMETER}=1`);
  };
}
