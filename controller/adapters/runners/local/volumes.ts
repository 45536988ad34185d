import { chmod, mkdir, realpath, writeFile } from 'node:fs/promises';
import { dirname, join, posix } from 'node:path';
import type { Step } from '@/controller/ports/runner';
import type { KeyToPath, Volume } from '@/lib/model/pod';
import { safeName } from '../../executor/files';
import { type Mount, resolveInFolder } from '../../executor/mounts';
import type { DataKind, KeyReferences } from '../../executor/references';
import { allowedHostPath, prepareHostPath } from './host-volume';
import type { FolderLayout } from './layout';
import { containersOf, type Plan, type PlannedContainer } from './plan';

const DEFAULT_FILE_MODE = 0o644;

interface DataFiles {
  readonly items?: readonly KeyToPath[];
  readonly optional?: boolean;
  readonly defaultMode?: number;
}

/** An image may run as any user. The data folder around it keeps the machine's other users out. */
async function makeOpenFolder(path: string): Promise<void> {
  if (await mkdir(path, { recursive: true })) await chmod(path, 0o777);
}

/** A step's volumes, each as a folder under the data folder. */
export class Volumes {
  constructor(
    private readonly step: Step,
    private readonly plan: Plan,
    private readonly layout: FolderLayout,
    private readonly allowedHostPaths: readonly string[] = [],
  ) {}

  /** Makes the volumes that some container mounts. */
  async create(references: KeyReferences): Promise<void> {
    const names = containersOf(this.plan).flatMap(({ volumeMounts = [] }) => volumeMounts.map(({ name }) => name));
    for (const volume of Array.from(new Set(names), (name) => this.named(name))) {
      const { configMap, secret, hostPath } = volume;
      if (hostPath) {
        await prepareHostPath(volume.name, hostPath, this.allowedHostPaths);
        continue;
      }
      const folder = this.folderOf(volume);
      await makeOpenFolder(folder);
      if (configMap) await writeData(folder, references, 'ConfigMap', configMap.name, configMap);
      if (secret) await writeData(folder, references, 'Secret', secret.secretName, secret);
    }
  }

  /** A `subPath` is looked up each time, since an earlier container may have put a link in its place. */
  async mountsOf({ volumeMounts = [] }: PlannedContainer): Promise<Mount[]> {
    const mounts: Mount[] = [];
    for (const { name, mountPath, subPath, readOnly } of volumeMounts) {
      const volume = this.named(name);
      const root = volume.hostPath
        ? await allowedHostPath(name, volume.hostPath.path, this.allowedHostPaths)
        : await realpath(this.folderOf(volume));
      const source = subPath ? await resolveInFolder(root, subPath) : root;
      // A file that is there already is mounted as it is.
      if (subPath)
        await (volume.hostPath ? mkdir(source, { recursive: true }) : makeOpenFolder(source)).catch(() => undefined);
      const fixed = volume.configMap ?? volume.secret ?? volume.persistentVolumeClaim?.readOnly;
      mounts.push({ target: posix.resolve('/', mountPath), source, readOnly: Boolean(readOnly || fixed) });
    }
    return mounts;
  }

  private named(name: string): Volume {
    const volume = this.plan.volumes.find((each) => each.name === name);
    if (volume) return volume;
    const claimName = `${this.step.attempt.run.name}-${name}`;
    if (this.isRunClaim(claimName)) return { name, persistentVolumeClaim: { claimName } };
    throw new Error(`volume '${name}' not found in workflow spec`);
  }

  private isRunClaim(claimName: string): boolean {
    const { attempt, workflow } = this.step;
    return (workflow.volumeClaimTemplates ?? []).some(
      ({ metadata }) => `${attempt.run.name}-${metadata.name}` === claimName,
    );
  }

  private folderOf({ name, ...source }: Volume): string {
    const { attempt } = this.step;
    const claimName = source.persistentVolumeClaim?.claimName;
    if (claimName) {
      return this.isRunClaim(claimName)
        ? join(this.layout.claims(attempt.run), safeName(claimName))
        : this.layout.volume(attempt.run.namespace, claimName);
    }
    const [kind = 'emptyDir'] = Object.keys(source);
    if (['emptyDir', 'ephemeral', 'configMap', 'secret'].includes(kind))
      return this.layout.attempt(attempt).scratch('volume', name);
    throw new Error(
      `volume '${name}': local mode has no ${kind} volumes; use a persistentVolumeClaim, which is a folder`,
    );
  }
}

async function writeData(
  folder: string,
  references: KeyReferences,
  kind: DataKind,
  name: string,
  { items, optional, defaultMode = DEFAULT_FILE_MODE }: DataFiles,
): Promise<void> {
  const data = await references.data(kind, name, optional);
  const files: readonly KeyToPath[] = items ?? Array.from(data.keys(), (key) => ({ key, path: key }));
  for (const { key, path, mode = defaultMode } of files) {
    const content = data.get(key);
    if (!content && optional) continue;
    if (!content) throw new Error(`${kind} "${name}" has no key "${key}"`);
    const file = await resolveInFolder(folder, path);
    await mkdir(dirname(file), { recursive: true });
    await writeFile(file, content);
    await chmod(file, mode & 0o777);
  }
}
