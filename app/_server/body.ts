import { LIMITS } from '@/lib/language/limits';
import { HeadwayError } from '@/lib/model/errors';
import { messageOf } from '@/lib/model/json';

const BODY_LIMIT_MIB = 16;
const BODY_LIMIT_BYTES = BODY_LIMIT_MIB * 1024 * 1024;

export async function readBytes(request: Request): Promise<Uint8Array> {
  const tooLarge = (): Error => new HeadwayError('TooLarge', `the request is larger than ${BODY_LIMIT_MIB} MiB`);
  if (Number(request.headers.get('content-length')) > BODY_LIMIT_BYTES) throw tooLarge();
  const chunks: Uint8Array[] = [];
  let size = 0;
  const reader = request.body?.getReader();
  for (let next = await reader?.read(); next?.value; next = await reader?.read()) {
    size += next.value.length;
    if (size > BODY_LIMIT_BYTES) throw tooLarge();
    chunks.push(next.value);
  }
  return Buffer.concat(chunks);
}

/** Whatever the Content-Type, since the `argo` CLI sends none. An empty body is an empty object. */
export async function readJson(request: Request): Promise<unknown> {
  const value = parseJson(new TextDecoder().decode(await readBytes(request)).trim() || '{}');
  if (!isDeeperThan(LIMITS.nesting, value)) return value;
  throw new HeadwayError('Invalid', `the request is nested more than ${LIMITS.nesting} levels deep`);
}

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new HeadwayError('Invalid', `the request is not JSON: ${messageOf(error)}`);
  }
}

function isDeeperThan(levels: number, value: unknown): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return levels === 0 || Object.values(value).some((inner) => isDeeperThan(levels - 1, inner));
}
