// Reads an image's entrypoint from its registry, by the OCI distribution protocol.
import * as z from 'zod';
import { describeFault } from '@/controller/adapters/executor/files';
import { isSuccess, type OutboundResponse, readText, send } from '@/controller/adapters/outbound/request';
import { type Clock, withTimeout } from '@/controller/base/clock';
import { HeadwayError, hasCode } from '@/lib/model/errors';
import { messageOf } from '@/lib/model/json';
import type { Entrypoint } from '../build/pod';
import { CloudLogins } from './cloud-logins';
import { type Cloud, cloudOf } from './clouds';
import { type ImageReference, registryUrl } from './reference';

const TIMEOUT_MS = 15_000;
const MAX_RESPONSE_BYTES = 4 * 1024 * 1024;
const MANIFEST_TYPES = [
  'application/vnd.oci.image.index.v1+json',
  'application/vnd.oci.image.manifest.v1+json',
  'application/vnd.docker.distribution.manifest.list.v2+json',
  'application/vnd.docker.distribution.manifest.v2+json',
].join(', ');

const digest = z.string().regex(/^\w+:[0-9a-f]+$/);
const platform = z.object({ os: z.string(), architecture: z.string() });
const MANIFEST = z.object({
  config: z.object({ digest }).optional(),
  manifests: z.array(z.object({ digest, platform: platform.optional() })).optional(),
});
const words = z.array(z.string()).nullish();
const IMAGE_CONFIG = z.object({ config: z.object({ Entrypoint: words, Cmd: words }).nullish() });
const TOKEN = z.object({ token: z.string().optional(), access_token: z.string().optional() });

type RegistryResponse = OutboundResponse & { readonly text?: string };

interface Identity {
  /** `user:password` in base64. */
  readonly credentials?: string;
  /** They are the server's own, so they go to no host but the registry. */
  readonly isOwn?: boolean;
}

export class Registries {
  private readonly logins: CloudLogins;

  constructor(private readonly clock: Clock) {
    this.logins = new CloudLogins(clock);
  }

  /** Rejects with Unavailable if it may work later. */
  async entrypointOf(image: ImageReference, credentials: string | undefined): Promise<Entrypoint> {
    try {
      return await readEntrypoint(image, { credentials }, this.clock);
    } catch (refusal) {
      const cloud = cloudOf(image.registry);
      if (!cloud || !hasCode(refusal, 'Forbidden')) throw refusal;
      return this.asServer(image, cloud).catch((cause: unknown) => {
        const message = `${refusal.message}, and the server's identity on ${cloud.name} did not help (${messageOf(cause)})`;
        throw new HeadwayError(hasCode(cause, 'Unavailable') ? 'Unavailable' : 'Invalid', message, { cause });
      });
    }
  }

  private async asServer(image: ImageReference, cloud: Cloud): Promise<Entrypoint> {
    const credentials = await this.logins.get(image.registry, cloud);
    try {
      return await readEntrypoint(image, { credentials, isOwn: true }, this.clock);
    } catch (error) {
      // A login may carry the rights of the time when it was made.
      if (hasCode(error, 'Forbidden')) this.logins.forget(image.registry);
      throw error;
    }
  }
}

async function readEntrypoint(image: ImageReference, identity: Identity, clock: Clock): Promise<Entrypoint> {
  const session = new RegistrySession(image, identity, clock);
  const top = await session.read(`manifests/${image.version}`, MANIFEST);
  const linux = top.manifests?.filter(({ platform }) => (platform?.os ?? 'linux') === 'linux') ?? [];
  const ownArchitecture = process.arch === 'x64' ? 'amd64' : process.arch;
  const chosen = linux.find(({ platform }) => platform?.architecture === ownArchitecture) ?? linux[0];
  const manifest = chosen ? await session.read(`manifests/${chosen.digest}`, MANIFEST) : top;
  if (!manifest.config) throw new HeadwayError('Invalid', 'the registry has no Linux image of that name');
  const { config } = await session.read(`blobs/${manifest.config.digest}`, IMAGE_CONFIG);
  return { entrypoint: config?.Entrypoint ?? [], cmd: config?.Cmd ?? [] };
}

class RegistrySession {
  private authorization?: string;

  constructor(
    private readonly image: ImageReference,
    private readonly identity: Identity,
    private readonly clock: Clock,
  ) {}

  async read<T>(path: string, schema: z.ZodType<T>): Promise<T> {
    const url = `${registryUrl(this.image.registry)}/v2/${this.image.repository}/${path}`;
    const first = await this.get(url, this.authorization);
    if (first.statusCode !== 401 || this.authorization) return bodyOf(first, schema);
    this.authorization = await this.authenticate(String(first.headers['www-authenticate']), url);
    return bodyOf(await this.get(url, this.authorization), schema);
  }

  private async authenticate(challenge: string, from: string): Promise<string | undefined> {
    const { credentials, isOwn } = this.identity;
    const basic = credentials && `Basic ${credentials}`;
    if (!/^bearer /i.test(challenge)) return basic;
    const field = (name: string): string => new RegExp(`\\b${name}="([^"]*)"`).exec(challenge)?.[1] ?? '';
    const url = URL.canParse(field('realm')) ? new URL(field('realm')) : undefined;
    if (!url || (url.protocol !== 'https:' && url.origin !== new URL(from).origin)) {
      throw new HeadwayError('Invalid', 'the registry asks us to sign in over an insecure connection');
    }
    if (isOwn && url.origin !== new URL(from).origin) {
      throw new HeadwayError('Invalid', 'the registry asks us to sign in at another host');
    }
    url.searchParams.set('service', field('service'));
    url.searchParams.set('scope', `repository:${this.image.repository}:pull`);
    const granted = bodyOf(await this.get(url.href, basic), TOKEN);
    return `Bearer ${granted.token ?? granted.access_token}`;
  }

  /** Not guarded: private registries are usually on the cluster's own network. */
  private get(url: string, authorization: string | undefined): Promise<RegistryResponse> {
    const headers = authorization ? [{ name: 'authorization', value: authorization }] : [];
    const request = { url, method: 'GET', headers, publicHeaders: { accept: MANIFEST_TYPES } };
    return withTimeout(this.clock, TIMEOUT_MS, async (signal) => {
      const response = await send({ ...request, signal }, { allowPrivateNetworks: true });
      return { ...response, text: await readText(response, MAX_RESPONSE_BYTES) };
    }).catch((cause: unknown) => {
      throw new HeadwayError('Unavailable', `the registry cannot be reached (${describeFault(cause)})`, { cause });
    });
  }
}

/** A workflow chooses the host, so nothing of the response's body may appear in a message. */
function bodyOf<T>(response: RegistryResponse, schema: z.ZodType<T>): T {
  const { statusCode, text = '' } = response;
  if (!isSuccess(response)) {
    const isTransient = statusCode === 429 || statusCode >= 500;
    const lasting = statusCode === 401 || statusCode === 403 ? 'Forbidden' : 'Invalid';
    throw new HeadwayError(isTransient ? 'Unavailable' : lasting, `the registry answered ${statusCode}`);
  }
  try {
    return schema.parse(JSON.parse(text));
  } catch {
    throw new HeadwayError('Invalid', "the registry's answer cannot be read");
  }
}
