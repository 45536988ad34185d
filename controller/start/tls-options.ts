import { HeadwayError } from '@/lib/model/errors';
import type { Setup } from './backend';

export interface TlsFlags {
  readonly tlsCert?: string;
  readonly tlsKey?: string;
  readonly tlsSecret?: string;
  readonly tlsSelfSigned?: boolean;
}

export interface TlsOptions extends TlsFlags, Setup {
  readonly host: string;
}

/** Refuses flags that do not fit together. An empty value counts as given, so that it never means plain HTTP. */
export function usesTls({ tlsCert, tlsKey, tlsSecret, tlsSelfSigned, mode }: TlsOptions): boolean {
  const refuse = (reason: string): never => {
    throw new HeadwayError('Invalid', reason);
  };
  const sources = [tlsCert, tlsSecret, tlsSelfSigned].filter((flag) => flag !== undefined);
  if ((tlsCert === undefined) !== (tlsKey === undefined)) refuse('--tls-cert and --tls-key need each other');
  if (sources.length > 1) refuse('give only one of --tls-cert, --tls-secret and --tls-self-signed');
  if (tlsSecret !== undefined && mode === 'local') refuse('--tls-secret needs --mode cluster or attach');
  return sources.length > 0;
}
