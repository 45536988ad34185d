import { readFile } from 'node:fs/promises';
import type { KubeClient } from '@/controller/adapters/kubernetes/client';
import { type CertificateSource, type Tls, tlsFrom } from '@/controller/api/http/tls';
import { secretText } from '@/controller/base/secret';
import { SECRET } from '@/lib/model/kinds';
import type { TlsOptions } from './tls-options';

export async function openTls(options: TlsOptions, kube: KubeClient | undefined): Promise<Tls> {
  return tlsFrom(await sourceOf(options, kube), options.clock, options.log);
}

async function sourceOf(options: TlsOptions, kube: KubeClient | undefined): Promise<CertificateSource> {
  const { tlsCert = '', tlsKey = '', tlsSecret, tlsSelfSigned } = options;
  if (tlsSelfSigned) return (await import('./self-signed')).selfSigned(options);
  if (kube && tlsSecret !== undefined) return secretSource(kube, tlsSecret);
  return {
    name: `${tlsCert} and ${tlsKey}`,
    read: async () => ({ cert: await readFile(tlsCert, 'utf8'), key: await readFile(tlsKey, 'utf8') }),
  };
}

function secretSource(kube: KubeClient, name: string): CertificateSource {
  return {
    name: `the Secret ${kube.namespace}/${name}`,
    async read() {
      const secret = await kube.get(SECRET, { namespace: kube.namespace, name });
      if (!secret) throw new Error('it does not exist');
      const text = (key: string): string => {
        const value = secretText(secret, key);
        if (!value) throw new Error(`it has no "${key}"`);
        return value;
      };
      return { cert: text('tls.crt'), key: text('tls.key') };
    },
  };
}
