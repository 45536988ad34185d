import type { PodWatch, WorkflowWatch } from './watches';

/** Both measurements give milliseconds. */
export interface Trial {
  readonly title: string;
  /** The floor: the same pods, with no controller. */
  readonly bare?: (pods: PodWatch) => Promise<number>;
  readonly onServer: (workflows: WorkflowWatch, pods: PodWatch) => Promise<number>;
  /** It takes minutes, so it is not repeated. */
  readonly isLong?: boolean;
}

export type Trials = Readonly<Record<string, Trial>>;
