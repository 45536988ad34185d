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

export function useDraftText(kind: DraftKind): [string, (text: string | undefined) => void] {
  const [text = STARTERS[kind], save] = useSavedDraft<string>(`draft:${kind}`);
  return [text, save];
}
