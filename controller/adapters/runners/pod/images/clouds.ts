// The registries of AWS, Google Cloud and Azure, and how this process's own identity logs in to each.
import { HeadwayError } from '@/lib/model/errors';
import { basicCredentials } from './pull-secrets';

export interface Login {
  /** `user:password` in base64. */
  readonly credentials: string;
  readonly expiresMs: number;
}

export interface Cloud {
  readonly name: string;
  logIn(signal: AbortSignal): Promise<Login>;
}

// A workflow chooses the host, so these match only names that the cloud itself serves. `…dkr.ecr.s3.amazonaws.com`,
// for one, is anybody's bucket.
const AWS_REGION = String.raw`(?<region>[a-z]{2,4}(?:-[a-z]+)+-\d+)`;
const ECR = new RegExp(String.raw`^\d{12}\.dkr\.ecr(?<fips>-fips)?\.${AWS_REGION}\.amazonaws\.(?:com|com\.cn|eu)$`);
const ECR_DUAL_STACK = new RegExp(String.raw`^\d{12}\.dkr-ecr(?<fips>-fips)?\.${AWS_REGION}\.on\.aws$`);
const GAR = /^(?:[a-z0-9-]+-docker\.pkg\.dev|(?:[a-z]+\.)?gcr\.io)$/;
const ACR = /^[a-z0-9-]+\.azurecr\.(?:io|cn|us)$/;

/** Unlike a token for Azure's management API, one of this scope is good for nothing but registries. */
const ACR_SCOPE = 'https://containerregistry.azure.net/.default';
/** Tells the registry that the password is a refresh token. */
const ACR_USER = '00000000-0000-0000-0000-000000000000';

export function cloudOf(registry: string): Cloud | undefined {
  const { region, fips } = (ECR.exec(registry) ?? ECR_DUAL_STACK.exec(registry))?.groups ?? {};
  if (region) return { name: 'AWS', logIn: (signal) => logInToEcr(region, Boolean(fips), signal) };
  if (GAR.test(registry)) return { name: 'Google Cloud', logIn: logInToGar };
  if (ACR.test(registry)) return { name: 'Azure', logIn: (signal) => logInToAcr(registry, signal) };
  return undefined;
}

async function logInToEcr(region: string, fips: boolean, signal: AbortSignal): Promise<Login> {
  const { token, expiresMs } = await (await import('@/controller/adapters/cloud/ecr')).ecrToken(region, fips, signal);
  return { credentials: token, expiresMs };
}

async function logInToGar(): Promise<Login> {
  const { token, expiresMs } = await (await import('@/controller/adapters/cloud/google')).googleToken();
  return { credentials: basicCredentials('oauth2accesstoken', token), expiresMs };
}

async function logInToAcr(registry: string, signal: AbortSignal): Promise<Login> {
  const { azureToken } = await import('@/controller/adapters/cloud/azure');
  const { proxiedFetch } = await import('@/controller/adapters/outbound/fetch');
  const { decodeJwt } = await import('jose');
  const form = { grant_type: 'access_token', service: registry, access_token: await azureToken(ACR_SCOPE) };
  // A redirect could repeat the body, and so the token, to another host.
  const request = { method: 'POST', body: new URLSearchParams(form), redirect: 'manual', signal } as const;
  const response = await proxiedFetch(`https://${registry}/oauth2/exchange`, request);
  const { status } = response;
  if (!response.ok) throw Object.assign(new Error(`the registry answered ${status} to its token`), { status });
  try {
    const { refresh_token: token } = await response.json();
    return { credentials: basicCredentials(ACR_USER, token), expiresMs: (decodeJwt(token).exp ?? 0) * 1000 };
  } catch {
    throw new HeadwayError('Invalid', "the registry's answer cannot be read");
  }
}
