import type { ObjectStore } from '@/controller/ports/store';
import { HeadwayError } from '@/lib/model/errors';
import { CONFIG_MAP, SECRET } from '@/lib/model/kinds';
import type { KeySelector, StringMap } from '@/lib/model/objects';

export type DataKind = 'ConfigMap' | 'Secret';

/** Reads the ConfigMaps and Secrets of one namespace. Its errors name objects and keys, never values. */
export class KeyReferences {
  constructor(
    private readonly objects: Pick<ObjectStore, 'get'>,
    private readonly namespace: string,
  ) {}

  /** An optional object that does not exist is empty. */
  async data(kind: DataKind, name: string, optional = false): Promise<ReadonlyMap<string, Buffer>> {
    const data = await this.read(kind, name);
    if (data || optional) return data ?? new Map();
    throw new HeadwayError('NotFound', `${kind} "${name}" does not exist in namespace "${this.namespace}"`);
  }

  /** `undefined` only if the selector is optional. */
  async text(kind: DataKind, { name, key, optional }: KeySelector): Promise<string | undefined> {
    const value = (await this.data(kind, name, optional)).get(key);
    if (value || optional) return value?.toString();
    throw new HeadwayError('NotFound', `${kind} "${name}" has no key "${key}"`);
  }

  private async read(kind: DataKind, name: string): Promise<Map<string, Buffer> | undefined> {
    const key = { namespace: this.namespace, name };
    if (kind === 'Secret') {
      const secret = await this.objects.get(SECRET, key);
      return secret && new Map([...decoded(secret.data, 'base64'), ...decoded(secret.stringData, 'utf8')]);
    }
    const configMap = await this.objects.get(CONFIG_MAP, key);
    return configMap && new Map([...decoded(configMap.binaryData, 'base64'), ...decoded(configMap.data, 'utf8')]);
  }
}

function decoded(data: StringMap | undefined, encoding: BufferEncoding): [string, Buffer][] {
  return Object.entries(data ?? {}).map(([key, value]) => [key, Buffer.from(value, encoding)]);
}
