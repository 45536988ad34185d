import { LIMITS } from '@/lib/language/limits';
import { HeadwayError } from '@/lib/model/errors';
import { messageOf } from '@/lib/model/json';
import { parseJson, pastString } from '@/lib/model/json-text';
import type { ManifestFile } from '../service/admission/admit-file';
import { type ManifestText, readFiles } from '../service/admission/large-yaml';

const BODY_LIMIT_MIB = 16;
export const BODY_LIMIT_BYTES = BODY_LIMIT_MIB * 1024 * 1024;

async function readBytes(request: Request): Promise<Uint8Array<ArrayBuffer>> {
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

/** The body as one file, or each file of a multipart form. */
export async function readManifestFiles(request: Request, name?: string): Promise<ManifestFile[]> {
  const bytes = await readBytes(request);
  const type = request.headers.get('content-type') ?? '';
  if (!type.startsWith('multipart/form-data')) return readFiles([{ name, text: bytes }]);
  const form = await new Response(bytes, { headers: { 'content-type': type } }).formData().catch(() => {
    throw new HeadwayError('Invalid', 'the request is not a multipart form');
  });
  const files: ManifestText[] = [];
  for (const [field, part] of form) {
    const isText = typeof part === 'string';
    files.push({ name: isText ? field : part.name, text: isText ? part : await part.bytes() });
  }
  return readFiles(files);
}

/** Whatever the Content-Type, since the `argo` CLI sends none. An empty body is an empty object. */
export async function readJson(request: Request): Promise<unknown> {
  return parseBody(new TextDecoder().decode(await readBytes(request)).trim() || '{}');
}

export function parseBody(text: string): unknown {
  checkSize(text);
  try {
    return parseJson(text);
  } catch (error) {
    throw new HeadwayError('Invalid', `the request is not JSON: ${messageOf(error)}`);
  }
}

/** Before parsing, since 16 MiB of brackets would take seconds and hundreds of megabytes to build. */
function checkSize(json: string): void {
  let [depth, values] = [0, 0];
  for (let at = 0; at < json.length; at += 1) {
    const character = json[at];
    if (character === '"') at = pastString(json, at) - 1;
    else if (character === ',') values += 1;
    else if (character === ']' || character === '}') depth -= 1;
    else if (character === '[' || character === '{') [depth, values] = [depth + 1, values + 1];
    if (depth > LIMITS.nesting) {
      throw new HeadwayError('Invalid', `the request is nested more than ${LIMITS.nesting} levels deep`);
    }
    if (values > LIMITS.requestValues) {
      throw new HeadwayError('TooLarge', `the request has more than ${LIMITS.requestValues} values`);
    }
  }
}
