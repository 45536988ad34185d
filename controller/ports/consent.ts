import type { RuntimeStatus } from '@/lib/api/settings';

/** Whether local steps may run outside their images. Until the user agrees, they wait. */
export interface Consent {
  readonly status: RuntimeStatus;
  /** Saves the choice, or with no runtime withdraws it. Steps that have started are not affected. */
  choose(runtime: string | undefined): Promise<void>;
}
