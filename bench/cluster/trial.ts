import type { PodWatch, WorkflowWatch } from './watches';

export interface Load {
  readonly workflows: number;
  /** Of each workflow, all at once. */
  readonly steps: number;
}

/** Both measurements give milliseconds. */
export interface Trial {
  readonly title: string;
  /** The floor: the same pods, with no controller. */
  readonly bare?: (pods: PodWatch) => Promise<number>;
  /** The same work, for the bare controller. */
  readonly load?: Load;
  readonly onServer: (workflows: WorkflowWatch, pods: PodWatch) => Promise<number>;
  /** It takes minutes, so it is not repeated. */
  readonly isLong?: boolean;
}

export type Trials = Readonly<Record<string, Trial>>;
