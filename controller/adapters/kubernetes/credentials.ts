import http from 'node:http';
import https from 'node:https';
import { createSecureContext } from 'node:tls';
import type { KubeConfig } from '@kubernetes/client-node';
import { systemClock } from '@/controller/base/clock';
import { HeadwayError } from '@/lib/model/errors';
import { messageOf, sameData } from '@/lib/model/json';

/** Token files and credential plugins are consulted again this often, and after any 401. */
const REFRESH_MS = 30_000;
const IDLE_SOCKET_MS = 30_000;

export interface ClusterConnection {
  readonly server: URL;
  readonly agent: http.Agent;
  readonly headers: http.OutgoingHttpHeaders;
}

export type KubeConfigSource = Pick<KubeConfig, 'getCurrentCluster' | 'applyToHTTPSOptions'>;
type Tls = Pick<https.AgentOptions, 'ca' | 'cert' | 'key' | 'rejectUnauthorized' | 'servername'>;

/** Turns a kubeconfig into what a request needs, and reuses the connection pool until the TLS settings change. */
export class Credentials {
  config: KubeConfigSource;
  private current?: { readonly access: Promise<ClusterConnection>; readonly atMs: number };
  private pool?: { readonly tls: Tls; readonly agent: http.Agent };

  constructor(private readonly load: () => KubeConfigSource) {
    this.config = load();
  }

  access(): Promise<ClusterConnection> {
    if (!this.current || Math.abs(systemClock.now() - this.current.atMs) > REFRESH_MS) {
      this.current = { access: this.resolve(), atMs: systemClock.now() };
    }
    return this.current.access;
  }

  /** Reads the kubeconfig again, which also drops the tokens that the library has cached. */
  renew(): void {
    this.config = this.load();
    this.current = undefined;
  }

  close(): void {
    this.pool?.agent.destroy();
  }

  private async resolve(): Promise<ClusterConnection> {
    const cluster = this.config.getCurrentCluster();
    const options: https.RequestOptions = {};
    try {
      if (!cluster) throw new Error('its current context names no cluster');
      await this.config.applyToHTTPSOptions(options);
    } catch (cause) {
      this.current = undefined;
      throw new HeadwayError('Unavailable', `the kubeconfig cannot be used: ${messageOf(cause)}`, { cause });
    }
    const server = new URL(cluster.server);
    const basic = options.auth ? { Authorization: `Basic ${Buffer.from(options.auth).toString('base64')}` } : {};
    const proxied = cluster.proxyUrl && typeof options.agent === 'object' ? options.agent : undefined;
    const headers = { ...basic, ...(options.headers as http.OutgoingHttpHeaders) };
    return { server, agent: proxied ?? this.agentFor(server, options), headers };
  }

  private agentFor(server: URL, { ca, cert, key, rejectUnauthorized, servername }: Tls): http.Agent {
    const tls = { ca, cert, key, rejectUnauthorized, servername };
    if (this.pool && sameData(this.pool.tls, tls)) return this.pool.agent;
    const keep = { keepAlive: true, timeout: IDLE_SOCKET_MS };
    const verify = { rejectUnauthorized: rejectUnauthorized ?? true, ...(servername ? { servername } : {}) };
    const agent =
      server.protocol === 'http:'
        ? new http.Agent(keep)
        : new https.Agent({ ...keep, ...verify, secureContext: createSecureContext({ ca, cert, key }) });
    this.pool = { tls, agent };
    return agent;
  }
}
