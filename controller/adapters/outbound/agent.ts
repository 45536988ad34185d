// For libraries that make their own requests with node:http, such as the clouds' clients.
import http from 'node:http';
import https from 'node:https';
import { isIP, isIPv6 } from 'node:net';
import { Agent, type AgentConnectOpts } from 'agent-base';
import { HttpProxyAgent } from 'http-proxy-agent';
import { HttpsProxyAgent } from 'https-proxy-agent';
import type { OutboundSettings } from '@/controller/config/outbound';
import { IDLE_MS } from '@/controller/ports/artifact-store';
import { addressForProxy, guardedLookup } from './guard';
import { proxyFor } from './proxy';

/** Puts each request through the guard and the proxy, over a connection of its own. It serves HTTP and HTTPS alike. */
export class OutboundAgent extends Agent {
  constructor(
    private readonly settings: OutboundSettings,
    private readonly ca?: string,
  ) {
    super();
  }

  async connect(request: http.ClientRequest, options: AgentConnectOpts): Promise<http.Agent> {
    const { host = '', port, secureEndpoint } = options;
    const url = new URL(`${secureEndpoint ? 'https' : 'http'}://${isIPv6(host) ? `[${host}]` : host}:${port}`);
    const proxy = proxyFor(url);
    // Azure's library has no timeout of its own.
    request.setTimeout(IDLE_MS, () => request.destroy(new Error(`${url.host} did not answer in time`)));
    // The agent that is returned is given these same options.
    Object.assign(options, this.ca && { ca: this.ca }, !isIP(host) && { servername: host });
    if (!proxy) return new (secureEndpoint ? https : http).Agent({ lookup: guardedLookup(url, this.settings) });
    const address = await addressForProxy(url, this.settings);
    if (address) options.host = address;
    return secureEndpoint || address ? new HttpsProxyAgent(proxy) : new HttpProxyAgent(proxy);
  }
}
