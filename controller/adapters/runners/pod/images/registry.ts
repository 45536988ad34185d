// Reads an image's entrypoint from its registry, by the OCI distribution protocol.
import * as z from 'zod';
import { HeadwayError } from '@/lib/model/errors';
import { messageOf } from '@/lib/model/json';
import type { Entrypoint } from '../build/pod';
import { type ImageReference, registryUrl } from './reference';

const TIMEOUT_MS = 15_000;
const MAX_ANSWER_BYTES = 4 * 1024 * 1024;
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

/** `credentials` is `user:password` in base64. Rejects with Unavailable if it may work later, else with Invalid. */
export async function readEntrypoint(image: ImageReference, credentials: string | undefined): Promise<Entrypoint> {
  const session = new Session(image, credentials);
  const top = await session.read(`manifests/${image.version}`, MANIFEST);
  const linux = top.manifests?.filter(({ platform }) => (platform?.os ?? 'linux') === 'linux') ?? [];
  const ownArchitecture = process.arch === 'x64' ? 'amd64' : process.arch;
  const chosen = linux.find(({ platform }) => platform?.architecture === ownArchitecture) ?? linux[0];
  const manifest = chosen ? await session.read(`manifests/${chosen.digest}`, MANIFEST) : top;
  if (!manifest.config) throw new HeadwayError('Invalid', 'the registry has no Linux image of that name');
  const { config } = await session.read(`blobs/${manifest.config.digest}`, IMAGE_CONFIG);
  return { entrypoint: config?.Entrypoint ?? [], cmd: config?.Cmd ?? [] };
}

class Session {
  private authorization?: string;

  constructor(
    private readonly image: ImageReference,
    private readonly credentials: string | undefined,
  ) {}

  async read<T>(path: string, schema: z.ZodType<T>): Promise<T> {
    const url = `${registryUrl(this.image.registry)}/v2/${this.image.repository}/${path}`;
    const first = await get(url, this.authorization);
    if (first.status !== 401 || this.authorization) return bodyOf(first, schema);
    await first.body?.cancel();
    this.authorization = await this.answer(first.headers.get('www-authenticate') ?? '', url);
    return bodyOf(await get(url, this.authorization), schema);
  }

  private async answer(challenge: string, from: string): Promise<string | undefined> {
    const basic = this.credentials && `Basic ${this.credentials}`;
    if (!/^bearer /i.test(challenge)) return basic;
    const field = (name: string): string => new RegExp(`\\b${name}="([^"]*)"`).exec(challenge)?.[1] ?? '';
    const url = URL.canParse(field('realm')) ? new URL(field('realm')) : undefined;
    if (!url || (url.protocol !== 'https:' && url.origin !== new URL(from).origin)) {
      throw new HeadwayError('Invalid', 'the registry asks us to sign in over an insecure connection');
    }
    url.searchParams.set('service', field('service'));
    url.searchParams.set('scope', `repository:${this.image.repository}:pull`);
    const granted = await bodyOf(await get(url.href, basic), TOKEN);
    return `Bearer ${granted.token ?? granted.access_token}`;
  }
}

async function get(url: string, authorization: string | undefined): Promise<Response> {
  const headers = { Accept: MANIFEST_TYPES, ...(authorization && { Authorization: authorization }) };
  return fetch(url, { headers, signal: AbortSignal.timeout(TIMEOUT_MS) }).catch(unreachable);
}

/** A workflow chooses the host, so nothing of what that answers may find its way into a message. */
async function bodyOf<T>(response: Response, schema: z.ZodType<T>): Promise<T> {
  if (!response.ok) {
    await response.body?.cancel();
    const isPassing = response.status === 429 || response.status >= 500;
    throw new HeadwayError(isPassing ? 'Unavailable' : 'Invalid', `the registry answered ${response.status}`);
  }
  const text = await textOf(response).catch(unreachable);
  try {
    return schema.parse(JSON.parse(text));
  } catch {
    throw new HeadwayError('Invalid', "the registry's answer cannot be read");
  }
}

/** Cuts off an answer that is too large, which then does not parse. */
async function textOf({ body }: Response): Promise<string> {
  const chunks: Uint8Array[] = [];
  let bytes = 0;
  for await (const chunk of body ?? []) {
    bytes += chunk.length;
    if (bytes > MAX_ANSWER_BYTES) break;
    chunks.push(chunk);
  }
  return Buffer.concat(chunks).toString();
}

function unreachable(error: unknown): never {
  const cause = error instanceof Error && error.cause ? error.cause : error;
  throw new HeadwayError('Unavailable', `the registry cannot be reached (${messageOf(cause)})`, { cause });
}
