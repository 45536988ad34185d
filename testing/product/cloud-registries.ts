// Mocks of the clouds' registries and token services, each with one private image whose entrypoint is /tool.
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer, type IncomingHttpHeaders, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { UnsecuredJWT } from 'jose';
import { basicCredentials } from '@/controller/adapters/runners/pod/images/pull-secrets';
import { startOutside } from './outside';

export const ECR = '123456789012.dkr.ecr.eu-west-1.amazonaws.com';
export const ECR_API = 'api.ecr.eu-west-1.amazonaws.com';
export const GAR = 'europe-west1-docker.pkg.dev';
export const ACR = 'team.azurecr.io';
/** A registry of no cloud's, and where the others store their blobs. */
export const OTHER = 'other.example';
/** Every registry takes it. */
export const PULL_SECRET = basicCredentials('puller', 'word');
const STS = 'sts.eu-west-1.amazonaws.com';
const ENTRA = 'login.microsoftonline.com';

const REFRESH_TOKEN = new UnsecuredJWT({}).setExpirationTime('3h').encode();
const LOGINS: Readonly<Record<string, string>> = {
  [ECR]: basicCredentials('AWS', 'from-ecr'),
  [GAR]: basicCredentials('oauth2accesstoken', 'from-google'),
  [ACR]: basicCredentials('00000000-0000-0000-0000-000000000000', REFRESH_TOKEN),
};
const ASSUMED_ROLE = `<AssumeRoleWithWebIdentityResponse><AssumeRoleWithWebIdentityResult><Credentials>
<AccessKeyId>key-id</AccessKeyId><SecretAccessKey>from-sts</SecretAccessKey><SessionToken>from-sts</SessionToken>
</Credentials></AssumeRoleWithWebIdentityResult></AssumeRoleWithWebIdentityResponse>`;

interface CloudRequest {
  readonly host: string;
  readonly path: string;
  readonly headers: IncomingHttpHeaders;
  readonly form: Readonly<Record<string, string>>;
}

type Answer = readonly [status: number, body: object | string, headers?: object];

export interface CloudRegistries {
  /** Gives a process a workload identity on each cloud. Its SDKs then look for no metadata address of their own. */
  readonly env: Readonly<Record<string, string | undefined>>;
  readonly certificate: string;
  close(): void;
}

function tokenServiceAnswer({ host, path, headers, form }: CloudRequest): Answer | undefined {
  const onlyIf = (isValid: unknown, body: object | string): Answer => (isValid ? [200, body] : [401, {}]);
  if (host === STS) return onlyIf(form.WebIdentityToken === 'from-kubelet', ASSUMED_ROLE);
  if (host === ECR_API) {
    const isSigned = /^AWS4-HMAC-SHA256 Credential=key-id\/\d+\/eu-west-1\/ecr\//.test(headers.authorization ?? '');
    const authorizationData = [{ authorizationToken: LOGINS[ECR], expiresAt: Date.now() / 1000 + 12 * 3600 }];
    return onlyIf(isSigned && String(headers['x-amz-target']).endsWith('.GetAuthorizationToken'), {
      authorizationData,
    });
  }
  if (host === ENTRA) {
    const isValid = form.client_assertion === 'from-kubelet' && form.scope?.includes('containerregistry.azure.net');
    return onlyIf(isValid, { token_type: 'Bearer', access_token: 'from-entra', expires_in: 3599 });
  }
  if (path !== '/oauth2/exchange') return undefined;
  const isValid = form.grant_type === 'access_token' && form.service === host && form.access_token === 'from-entra';
  return onlyIf(isValid, { refresh_token: REFRESH_TOKEN });
}

function registryAnswer({ host, path, headers: { authorization } }: CloudRequest): Answer {
  if (path === '/stored') return [200, { config: { Entrypoint: ['/tool'] } }];
  const isKnown = [LOGINS[host], PULL_SECRET].some((login) => login && authorization === `Basic ${login}`);
  if (path === '/token') return isKnown ? [200, { access_token: 'pass' }] : [host === GAR ? 403 : 401, {}];
  const challenge = host === ECR ? `Basic realm="https://${host}/"` : `Bearer realm="https://${host}/token"`;
  if (host === ECR ? !isKnown : authorization !== 'Bearer pass') return [401, {}, { 'www-authenticate': challenge }];
  if (path.includes('/manifests/')) return [200, { config: { digest: 'sha256:bb' } }];
  return [307, {}, { location: `https://${OTHER}/stored` }];
}

async function startGoogleMetadata(): Promise<Server> {
  const server = createServer((request, response) => {
    const answer = request.url?.includes('/token') ? { access_token: 'from-google', expires_in: 3599 } : 'project';
    response.writeHead(200, { 'metadata-flavor': 'Google' }).end(JSON.stringify(answer));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return server;
}

/** `intercept` sees each request, and may answer it. */
export async function startCloudRegistries(
  intercept?: (request: CloudRequest) => Answer | false,
): Promise<CloudRegistries> {
  const outside = await startOutside([ECR, ECR_API, STS, GAR, ACR, ENTRA, OTHER], async (incoming, response) => {
    const { hostname: host, pathname: path } = new URL(`https://${incoming.headers.host}${incoming.url}`);
    const form = Object.fromEntries(new URLSearchParams(await text(incoming)));
    const request = { host, path, headers: incoming.headers, form };
    const [status, body, headers] = intercept?.(request) || (tokenServiceAnswer(request) ?? registryAnswer(request));
    const [type, content] = typeof body === 'string' ? ['text/xml', body] : ['application/json', JSON.stringify(body)];
    response.writeHead(status, { 'content-type': type, ...headers }).end(content);
  });
  const metadata = await startGoogleMetadata();
  const folder = mkdtempSync(join(tmpdir(), 'headway-test-'));
  const [tokenFile, authorityFile] = [join(folder, 'token'), join(folder, 'ca.pem')];
  writeFileSync(tokenFile, 'from-kubelet');
  writeFileSync(authorityFile, outside.certificate);
  const inherited = Object.keys(process.env).filter((name) => /^(AWS|AZURE|GOOGLE|GCE)_|_proxy$/i.test(name));
  const env = {
    ...Object.fromEntries(inherited.map((name) => [name, undefined])),
    HOME: folder,
    HTTPS_PROXY: outside.proxyUrl,
    NODE_EXTRA_CA_CERTS: authorityFile,
    AWS_EC2_METADATA_DISABLED: 'true',
    AWS_ROLE_ARN: 'arn:aws:iam::123456789012:role/headway',
    AWS_WEB_IDENTITY_TOKEN_FILE: tokenFile,
    AWS_MAX_ATTEMPTS: '1',
    GCE_METADATA_HOST: `127.0.0.1:${(metadata.address() as AddressInfo).port}`,
    METADATA_SERVER_DETECTION: 'assume-present',
    GOOGLE_CLOUD_PROJECT: 'project',
    AZURE_TOKEN_CREDENTIALS: 'WorkloadIdentityCredential',
    AZURE_TENANT_ID: 'tenant',
    AZURE_CLIENT_ID: 'client',
    AZURE_FEDERATED_TOKEN_FILE: tokenFile,
  };
  const close = (): void => {
    outside.close();
    metadata.close().closeAllConnections();
    rmSync(folder, { recursive: true });
  };
  return { env, certificate: outside.certificate, close };
}
