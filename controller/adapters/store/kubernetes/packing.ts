import { promisify } from 'node:util';
import { brotliDecompress, constants, gunzip, gzip, gzipSync } from 'node:zlib';
import { decompress as unzstd } from 'fzstd';
import { jsonChunks, parsingJson } from '@/controller/base/large-json';
import { inSlices } from '@/controller/base/slices';
import type { ArgoWorkflow } from '@/lib/model/argo-status';
import { stringifyJson } from '@/lib/model/json-text';

/** Argo's limit on a Workflow. It leaves room below etcd's 1.5 MiB. */
const MAX_WORKFLOW_BYTES = 1024 * 1024;
/** Below this, handing the work to another thread costs more than doing it. */
const SMALL_BYTES = 32 * 1024;
const MAX_UNPACKED_BYTES = 500 * 1024 * 1024;
const FEW_NODES = 5000;
const GZIP_MAGIC = '1f8b';
const ZSTD_MAGIC = '28b52ffd';

/** Base64 of gzipped JSON, as Argo compresses nodes. */
export async function pack(value: unknown): Promise<string> {
  return compress(Buffer.concat(await inSlices(jsonChunks(value))), constants.Z_BEST_SPEED);
}

async function compress(text: Buffer, level: number): Promise<string> {
  const bytes = text.length < SMALL_BYTES ? gzipSync(text, { level }) : await promisify(gzip)(text, { level });
  return bytes.toString('base64');
}

/** Argo can be set to use zstd or Brotli instead; Brotli has no magic number. */
export async function unpack<T>(packed: string): Promise<T> {
  const bytes = Buffer.from(packed, 'base64');
  const magic = bytes.toString('hex', 0, 4);
  const inflate = magic.startsWith(GZIP_MAGIC) ? promisify(gunzip) : promisify(brotliDecompress);
  const plain = magic === ZSTD_MAGIC ? unzstd(bytes) : await inflate(bytes, { maxOutputLength: MAX_UNPACKED_BYTES });
  return inSlices(parsingJson<T>(new TextDecoder().decode(plain)));
}

export async function withNodesUnpacked<W extends ArgoWorkflow>(workflow: W): Promise<W> {
  const { compressedNodes, ...status } = workflow.status ?? {};
  return compressedNodes ? { ...workflow, status: { ...status, nodes: await unpack(compressedNodes) } } : workflow;
}

export interface Fitted {
  /** Missing if the nodes do not fit even when compressed. */
  readonly workflow?: ArgoWorkflow;
  readonly plainBytes: number;
}

/** Compresses the nodes if the object, with `reservedBytes` yet to be added, is too large otherwise. */
export async function fitNodes(workflow: ArgoWorkflow, reservedBytes = 0): Promise<Fitted> {
  const room = MAX_WORKFLOW_BYTES - reservedBytes;
  const { nodes, ...status } = workflow.status ?? {};
  if (!nodes) return { workflow, plainBytes: sizeOf(workflow) };
  const text = await encodeNodes(nodes);
  const plainBytes = sizeOf({ ...workflow, status: { ...status, nodes: {} } }) + text.length;
  if (plainBytes <= room) return { workflow, plainBytes };
  const compressedNodes = await compress(text, constants.Z_DEFAULT_COMPRESSION);
  const compressed = { ...workflow, status: { ...status, compressedNodes } };
  return { workflow: sizeOf(compressed) <= room ? compressed : undefined, plainBytes };
}

/** Taking them apart costs more than it saves, unless there are thousands. */
async function encodeNodes(nodes: object): Promise<Buffer> {
  if (Object.keys(nodes).length <= FEW_NODES) return Buffer.from(stringifyJson(nodes));
  return Buffer.concat(await inSlices(jsonChunks(nodes)));
}

function sizeOf(workflow: ArgoWorkflow): number {
  return Buffer.byteLength(JSON.stringify(workflow));
}
