import { readdir, readFile } from 'node:fs/promises';
import { delimiter, join } from 'node:path';
import { rootCertificates } from 'node:tls';

/**
 * Node's certificate authorities, with `extra` and with those that a Go program would find by SSL_CERT_FILE and
 * SSL_CERT_DIR. Undefined if there is nothing to add. As in Go, what cannot be read is passed over.
 */
export async function trustedAuthorities(extra: string | undefined): Promise<string[] | undefined> {
  const { SSL_CERT_FILE, SSL_CERT_DIR, NODE_EXTRA_CA_CERTS } = process.env;
  if (!extra && !SSL_CERT_FILE && !SSL_CERT_DIR) return undefined;
  const inFolders = await Promise.all(SSL_CERT_DIR?.split(delimiter).map(filesIn) ?? []);
  const files = [SSL_CERT_FILE, NODE_EXTRA_CA_CERTS, ...inFolders.flat()];
  const texts = await Promise.all(files.map(async (file) => file && readFile(file, 'utf8').catch(() => undefined)));
  return [...new Set([...rootCertificates, extra, ...texts])].filter((text): text is string => Boolean(text));
}

async function filesIn(folder: string): Promise<string[]> {
  const names = await readdir(folder).catch(() => []);
  return names.map((name) => join(folder, name));
}
