/** Who did something by hand, and when. */
export interface Signature {
  readonly by: string;
  readonly atMs: number;
}

export type Intervention = Signature &
  /** `failure` is the message that the step had failed with. */
  (
    | { readonly action: 'skip'; readonly failure?: string }
    | { readonly action: 'restart' }
    | { readonly action: 'edit'; readonly inputs: readonly InputEdit[] }
  );

export interface InputEdit {
  readonly name: string;
  /** What the manifest gave. */
  readonly from: string;
  readonly to: string;
}

interface Intervened {
  readonly interventions?: readonly Intervention[];
}

/** Its phase is Succeeded, so that what follows it runs, but it did not do its work. */
export function wasSkippedByHand({ interventions }: Intervened): boolean {
  return interventions?.at(-1)?.action === 'skip';
}

/** Its outputs are not what the manifest alone would give. */
export function wasAltered({ interventions = [] }: Intervened): boolean {
  return interventions.some(({ action }) => action !== 'restart');
}
