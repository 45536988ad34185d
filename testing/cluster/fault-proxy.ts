import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import http from 'node:http';
import https from 'node:https';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pipeline } from 'node:stream';
import { KubeConfig } from '@kubernetes/client-node';

export interface ProxiedRequest {
  readonly method: string;
  readonly path: string;
  readonly isWatch: boolean;
}

/**
 * A number refuses the request with that status. `reset` drops it unsent, `hang` never answers, and `loseReply` lets
 * the API server carry it out and then drops the connection.
 */
export type Fault = number | 'reset' | 'hang' | 'loseReply';

/** A loopback proxy to the test cluster's API server, which injects faults into the requests that `rule` picks. */
export class FaultProxy {
  rule: (request: ProxiedRequest) => Fault | undefined = () => undefined;
  /** Sent with a refusal. */
  retryAfter = '0';
  readonly requests: (ProxiedRequest & { readonly fault?: Fault })[] = [];
  private readonly folder = mkdtempSync(join(tmpdir(), 'headway-proxy-'));
  /** A kubeconfig that leads through the proxy. */
  readonly kubeconfig = join(this.folder, 'kubeconfig');
  private readonly server = http.createServer((request, response) => this.handle(request, response));
  private readonly watches = new Map<http.ServerResponse, http.IncomingMessage>();
  private token = '';

  private constructor(
    private readonly target: string,
    private readonly upstream: https.RequestOptions & { agent: https.Agent },
  ) {}

  static async start(): Promise<FaultProxy> {
    const config = new KubeConfig();
    config.loadFromDefault();
    const options: https.RequestOptions = {};
    await config.applyToHTTPSOptions(options);
    const agent = new https.Agent({ keepAlive: true });
    const proxy = new FaultProxy(config.getCurrentCluster()?.server ?? '', { ...options, agent });
    await once(proxy.server.listen(0, '127.0.0.1'), 'listening');
    proxy.rotateToken();
    return proxy;
  }

  /** From now on only a new token is accepted, which is written to the kubeconfig. */
  rotateToken(): void {
    this.token = randomUUID();
    const server = `http://127.0.0.1:${(this.server.address() as AddressInfo).port}`;
    const config = {
      apiVersion: 'v1',
      kind: 'Config',
      'current-context': 'proxy',
      contexts: [{ name: 'proxy', context: { cluster: 'proxy', user: 'proxy' } }],
      clusters: [{ name: 'proxy', cluster: { server, 'insecure-skip-tls-verify': true } }],
      users: [{ name: 'proxy', user: { token: this.token } }],
    };
    writeFileSync(this.kubeconfig, JSON.stringify(config), { mode: 0o600 });
  }

  get openWatches(): number {
    return this.watches.size;
  }

  resetConnections(): void {
    this.server.closeAllConnections();
  }

  /** The watches that are open stay open, and never deliver anything again. */
  silenceWatches(): void {
    for (const [response, answer] of this.watches) answer.unpipe(response);
  }

  async close(): Promise<void> {
    this.server.close();
    this.server.closeAllConnections();
    this.upstream.agent.destroy();
    rmSync(this.folder, { recursive: true, force: true });
    await once(this.server, 'close');
  }

  private handle(request: http.IncomingMessage, response: http.ServerResponse): void {
    const { pathname, searchParams } = new URL(request.url ?? '/', 'http://proxy');
    const seen = { method: request.method ?? 'GET', path: pathname, isWatch: searchParams.has('watch') };
    const fault = request.headers.authorization === `Bearer ${this.token}` ? this.rule(seen) : 401;
    this.requests.push({ ...seen, fault });
    if (typeof fault === 'number') {
      const status = { kind: 'Status', code: fault, message: `refused with ${fault} by the test's proxy` };
      response
        .writeHead(fault, { 'Content-Type': 'application/json', 'Retry-After': this.retryAfter })
        .end(JSON.stringify(status));
    } else if (fault === 'reset') response.destroy();
    else if (fault !== 'hang') this.forward(request, response, seen.isWatch, fault === 'loseReply');
  }

  private forward(request: http.IncomingMessage, response: http.ServerResponse, isWatch: boolean, lose: boolean): void {
    const { authorization: _token, host: _host, ...kept } = request.headers;
    const headers = { ...kept, ...(this.upstream.headers as http.OutgoingHttpHeaders) };
    const options = { ...this.upstream, method: request.method, headers };
    const outgoing = https.request(this.target + request.url, options, (answer) => {
      if (lose) {
        answer.resume().on('end', () => response.destroy());
        return;
      }
      response.writeHead(answer.statusCode ?? 502, answer.headers).flushHeaders();
      if (isWatch) this.watches.set(response, answer);
      answer.on('error', () => response.destroy()).pipe(response);
      response.on('close', () => {
        this.watches.delete(response);
        answer.destroy();
      });
    });
    outgoing.on('error', () => response.destroy());
    pipeline(request, outgoing, () => {});
  }
}
