// A key is the whole path of a URL, such as `artifactory/generic-local/reports/today.csv`.
import { text } from 'node:stream/consumers';
import type { ArtifactAccess, Bucket } from '@/controller/ports/artifact-store';
import type { ArtifactoryLocation } from '@/lib/model/artifact';
import { HeadwayError } from '@/lib/model/errors';
import { connect, download } from './http';
import { md5Of } from './streams';

/** What the storage API says of a file or a folder. */
interface ItemInfo {
  readonly children?: readonly { readonly uri: string; readonly folder: boolean }[];
  readonly checksums?: { readonly sha1?: string };
}

export async function open(location: ArtifactoryLocation, access: ArtifactAccess): Promise<Bucket> {
  const address = [location.url, location.repoURL].find((each) => each && /^https?:/.test(each) && URL.canParse(each));
  if (!address) throw new HeadwayError('Invalid', 'an Artifactory address must be an http or https URL');
  const { origin } = new URL(address);
  const outbound = access.bucketOutbound ?? access.outbound;
  const exchange = await connect({ auth: { basicAuth: location } }, { ...access, outbound });
  const urlOf = (key: string): string => `${origin}/${key.split('/').map(encodeURIComponent).join('/')}`;

  /** Nothing also for an account that may download but not browse. */
  async function infoOf(key: string): Promise<ItemInfo | undefined> {
    const url = urlOf(key.replace(/^(.*?\bartifactory\/)?/, '$1api/storage/'));
    const response = await exchange({ url, method: 'GET' }).catch((error) => {
      if (error.statusCode !== 403) throw error;
    });
    return response ? JSON.parse(await text(response.body)) : undefined;
  }

  async function list(key: string): Promise<string[]> {
    const children = (await infoOf(key))?.children;
    const names: string[] = children?.length === 0 ? [''] : [];
    for (const { uri, folder } of children ?? []) {
      const name = uri.slice(1);
      names.push(...(folder ? (await list(`${key}/${name}`)).map((each) => `${name}/${each}`) : [name]));
    }
    return names;
  }

  return {
    list,
    // A folder's own URL gives a page that lists it.
    get: async (key) => ((await infoOf(key))?.children ? undefined : download(exchange, urlOf(key), access.signal)),
    async put(key, body) {
      const publicHeaders = { 'x-checksum-md5': (await md5Of(body)).toString('hex') };
      (
        await exchange({ url: urlOf(key), method: 'PUT', ...(!key.endsWith('/') && { body, publicHeaders }) })
      )?.body.destroy();
    },
    async versionOf(key) {
      const info = await infoOf(key);
      return info?.children ? 'folder' : info?.checksums?.sha1;
    },
    async delete(key) {
      // It would delete a folder with all that is in it.
      if ((await infoOf(key))?.children?.length) return;
      (await exchange({ url: urlOf(key), method: 'DELETE' }))?.body.destroy();
    },
  };
}
