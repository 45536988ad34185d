import { systemClock } from '@/controller/base/clock';
import type { Lease, LeaseState } from '@/controller/loop/election';
import { defineKind } from '@/lib/model/kinds';
import type { KubeObject, ObjectKey, Stored } from '@/lib/model/objects';
import type { KubeClient } from './client';

const DEFAULT_DURATION_SECONDS = 15;

interface LeaseObject extends KubeObject {
  spec?: {
    holderIdentity?: string;
    leaseDurationSeconds?: number;
    acquireTime?: string;
    renewTime?: string;
    leaseTransitions?: number;
  };
}

const LEASE = defineKind<LeaseObject>('coordination.k8s.io/v1', 'Lease');

/** The name that Argo's controller uses, so that it and we never both lead. */
export function leaseName(instanceId: string | undefined): string {
  return instanceId ? `workflow-controller-${instanceId}` : 'workflow-controller';
}

export class KubeLease implements Lease {
  private last?: Stored<LeaseObject>;

  constructor(
    private readonly client: KubeClient,
    private readonly key: ObjectKey,
  ) {}

  async read(): Promise<LeaseState | undefined> {
    this.last = await this.client.get(LEASE, this.key);
    return this.last && stateOf(this.last);
  }

  async write(holderIdentity: string, durationMs: number): Promise<LeaseState> {
    const { client, key, last } = this;
    // The API server insists on microseconds.
    const now = new Date(systemClock.now()).toISOString().replace('Z', '000Z');
    const isRenewal = last?.spec?.holderIdentity === holderIdentity;
    const spec = {
      holderIdentity,
      leaseDurationSeconds: Math.ceil(durationMs / 1000),
      acquireTime: isRenewal ? last?.spec?.acquireTime : now,
      renewTime: now,
      leaseTransitions: last ? (last.spec?.leaseTransitions ?? 0) + Number(!isRenewal && holderIdentity !== '') : 0,
    };
    this.last = await (last ? client.replace(LEASE, { ...last, spec }) : client.create(LEASE, { metadata: key, spec }));
    return stateOf(this.last);
  }
}

function stateOf({ metadata, spec }: Stored<LeaseObject>): LeaseState {
  const durationMs = (spec?.leaseDurationSeconds ?? DEFAULT_DURATION_SECONDS) * 1000;
  return { holder: spec?.holderIdentity ?? '', durationMs, version: metadata.resourceVersion };
}
