import type { FolderCrashGuard } from '@/controller/adapters/data-folder/crashes';
import type { KubeClient } from '@/controller/adapters/kubernetes/client';
import type { Health } from '@/controller/api/http/middleware';
import type { Services } from '@/controller/api/service/context';
import type { SessionStore } from '@/controller/ports/sessions';
import type { RuntimeChoice } from './choices';

/** What a mode is opened with. */
export interface Setup extends Pick<Services, 'mode' | 'config' | 'clock' | 'log'> {
  /** It may not exist yet. */
  readonly dataDir: string;
  readonly runtime: RuntimeChoice;
  /** Where people find the dashboard. A process that serves none has no metrics either, and watches over no run. */
  readonly baseUrl?: string;
  /** New runs are left for another controller. */
  readonly drain?: boolean;
  /** Only a server has one. It is open while the controllers run. */
  readonly crashGuard?: FolderCrashGuard;
}

/** What a mode gives the service. */
export type Ports = Omit<Services, 'mode' | 'config' | 'clock' | 'log' | 'access'>;

/** A mode's parts, wired together. */
export interface Backend {
  readonly ports: Ports;
  readonly health: Health;
  /** The cluster, for access reviews. */
  readonly kube?: KubeClient;
  readonly sessions: SessionStore;
  start(): Promise<void>;
  /** Lets passes under way finish, and closes everything. Steps go on running. */
  close(): Promise<void>;
}
