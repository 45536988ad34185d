import { readFileSync } from 'node:fs';
import type { RequestOptions } from 'node:https';
import { isIPv6 } from 'node:net';
import { KubeClient } from '@/controller/adapters/kubernetes/client';
import { Credentials } from '@/controller/adapters/kubernetes/credentials';
import { Transport } from '@/controller/adapters/kubernetes/transport';
import { TOKEN_DIR } from '../layout';

/** As the pod's service account. The Kubernetes library would cost each such pod a second and 100 MB. */
export function inClusterClient(): KubeClient {
  const read = (name: string): string => readFileSync(`${TOKEN_DIR}/${name}`, 'utf8');
  const { KUBERNETES_SERVICE_HOST: host = '', KUBERNETES_SERVICE_PORT: port } = process.env;
  const cluster = { name: 'own', server: `https://${isIPv6(host) ? `[${host}]` : host}:${port}`, skipTLSVerify: false };
  const credentials = new Credentials(() => ({
    getCurrentCluster: () => cluster,
    async applyToHTTPSOptions(options: RequestOptions) {
      options.ca = read('ca.crt');
      options.headers = { Authorization: `Bearer ${read('token').trim()}` };
    },
  }));
  return new KubeClient(new Transport(credentials), credentials, read('namespace').trim());
}
