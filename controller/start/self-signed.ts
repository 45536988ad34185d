import { readFile, writeFile } from 'node:fs/promises';
import { isIP } from 'node:net';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { hostnameOf } from '@/controller/api/http/origin';
import { type CertificateSource, checkKeyPair, type KeyPair } from '@/controller/api/http/tls';
import { isLoopback } from '@/controller/base/loopback';
import { DAY_MS } from '@/lib/model/time';
import { SELF_SIGNED_CERT_FILE, SELF_SIGNED_KEY_FILE } from './data-folder';
import type { TlsOptions } from './tls-options';

const VALID_MS = 365 * DAY_MS;
const RENEW_BEFORE_MS = 30 * DAY_MS;

/** Local mode keeps it in the data folder, so that clients that were told to trust it still do after a restart. */
export async function selfSigned(options: TlsOptions): Promise<CertificateSource> {
  const { mode, dataDir, clock } = options;
  const names = namesOf(options);
  const certFile = join(dataDir, SELF_SIGNED_CERT_FILE);
  const keyFile = join(dataDir, SELF_SIGNED_KEY_FILE);
  const kept = (file: string): Promise<string> => readFile(file, 'utf8').catch(() => '');
  let pair = mode === 'local' ? { cert: await kept(certFile), key: await kept(keyFile) } : { cert: '', key: '' };
  let renewAtMs = renewalMsOf(pair, names);
  return {
    name: mode === 'local' ? certFile : 'a self-signed certificate',
    async read() {
      if (clock.now() < renewAtMs) return pair;
      const nowMs = clock.now();
      pair = await createSelfSigned(names, nowMs);
      if (mode === 'local') {
        await writeFile(keyFile, pair.key, { mode: 0o600 });
        await writeFile(certFile, pair.cert);
      }
      renewAtMs = nowMs + VALID_MS - RENEW_BEFORE_MS;
      return pair;
    },
  };
}

function namesOf({ host, config: { server } }: TlsOptions): string[] {
  const publicHost = server?.publicUrl ? [new URL(server.publicUrl).host] : [];
  const configured = [...publicHost, ...(server?.allowedHosts ?? [])].map((each) => hostnameOf({ host: each }));
  const names = ['localhost', '127.0.0.1', '::1', host, isLoopback(host) ? '' : hostname(), ...configured];
  const bare = names.map((name) => name.replace(/^\[|\]$/g, ''));
  return [...new Set(bare)].filter((name) => !['', '0.0.0.0', '::'].includes(name));
}

/** Zero for a pair that is damaged or lacks a name. */
function renewalMsOf(pair: KeyPair, names: readonly string[]): number {
  try {
    const certificate = checkKeyPair(pair);
    const hasNames = names.every((name) => (isIP(name) ? certificate.checkIP(name) : certificate.checkHost(name)));
    return hasNames ? Date.parse(certificate.validTo) - RENEW_BEFORE_MS : 0;
  } catch {
    return 0;
  }
}

/** It is not a CA, so trusting it gives its key no power over other names. */
export async function createSelfSigned(names: readonly string[], nowMs: number): Promise<KeyPair> {
  const { generate } = (await import('selfsigned')).default;
  const altNames = names.map((name) =>
    isIP(name) ? { type: 7 as const, ip: name } : { type: 2 as const, value: name },
  );
  const { cert, private: key } = await generate([{ name: 'commonName', value: 'Headway' }], {
    keyType: 'ec',
    algorithm: 'sha256',
    // A client's clock may be behind.
    notBeforeDate: new Date(nowMs - DAY_MS),
    notAfterDate: new Date(nowMs + VALID_MS),
    extensions: [
      { name: 'basicConstraints', cA: false, critical: true },
      { name: 'keyUsage', digitalSignature: true, critical: true },
      { name: 'extKeyUsage', serverAuth: true },
      { name: 'subjectAltName', altNames },
    ],
  });
  return { cert: `${cert.trimEnd()}\n`, key };
}
