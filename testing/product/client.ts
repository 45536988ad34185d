import type { ArgoNode, ArgoWorkflow } from '@/lib/model/argo-status';
import type { Stored } from '@/lib/model/objects';
import { hasEnded } from '@/lib/model/phases';
import { until } from './until';

export type ServedWorkflow = Stored<ArgoWorkflow>;

export class RefusedError extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

export function isOver({ status }: ArgoWorkflow): boolean {
  return hasEnded(status?.phase || 'Pending');
}

export function nodesOf({ status }: ArgoWorkflow): ArgoNode[] {
  return Object.values(status?.nodes ?? {});
}

export function nodeCalled(workflow: ArgoWorkflow, displayName: string): ArgoNode | undefined {
  return nodesOf(workflow).find((node) => node.displayName === displayName);
}

/** Speaks Argo's REST API to any server, in one namespace. */
export class Client {
  constructor(
    readonly url: string,
    readonly token: string,
    readonly namespace = 'default',
  ) {}

  in(namespace: string): Client {
    return new Client(this.url, this.token, namespace);
  }

  fetch(path: string, init: RequestInit = {}): Promise<Response> {
    const headers = new Headers(init.headers);
    if (this.token) headers.set('authorization', `Bearer ${this.token}`);
    return fetch(this.url + path, { ...init, headers });
  }

  /** Rejects with a RefusedError unless the status is 200. */
  async call<T = ServedWorkflow>(method: string, path: string, body?: object): Promise<T> {
    const response = await this.fetch(path, { method, body: body && JSON.stringify(body) });
    const text = await response.text();
    if (response.status === 200) return JSON.parse(text);
    throw new RefusedError(response.status, `${method} ${path}: ${response.status} ${text.slice(0, 1000)}`);
  }

  /** The path of this namespace's workflows, or of something under it. */
  workflows(...parts: string[]): string {
    return ['/api/v1/workflows', this.namespace, ...parts].join('/');
  }

  submit(workflow: object): Promise<ServedWorkflow> {
    return this.call('POST', this.workflows(), { workflow });
  }

  get(name: string): Promise<ServedWorkflow> {
    return this.call('GET', this.workflows(name));
  }

  act(name: string, action: string, body: object = {}): Promise<ServedWorkflow> {
    return this.call('PUT', this.workflows(name, action), { name, namespace: this.namespace, ...body });
  }

  async delete(name: string): Promise<void> {
    await this.call('DELETE', this.workflows(name));
  }

  /** The workflow, once it passes the test: by default, once it has ended. */
  waitFor(name: string, holds: (workflow: ServedWorkflow) => unknown = isOver): Promise<ServedWorkflow> {
    return until(`${name} to pass ${String(holds)}`, async () => {
      const workflow = await this.get(name);
      return holds(workflow) ? workflow : undefined;
    });
  }

  /** Stores templates, cron workflows, ConfigMaps and Secrets, as `headway apply` does. Only Headway has this. */
  async apply(manifests: string | object): Promise<void> {
    const body = typeof manifests === 'string' ? manifests : JSON.stringify(manifests);
    const response = await this.fetch(`/api/headway/apply?namespace=${this.namespace}`, { method: 'POST', body });
    const text = await response.text();
    if (!response.ok) throw new RefusedError(response.status, text);
  }
}
