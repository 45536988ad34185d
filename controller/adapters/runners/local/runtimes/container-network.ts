import { sleep, systemClock } from '@/controller/base/clock';
import { messageOf } from '@/lib/model/json';
import { LOOPBACK, probedPort } from '../readiness';
import { attemptLabel, containerName } from './container-names';
import type { Engine } from './engine';
import type { Images } from './images';
import type { Site } from './runtime';

const NETWORK = 'headway';
/** No container of a step can have this name. */
const ANCHOR = 'network.anchor';
const SLEEP_FOR_EVER = ['--entrypoint=sleep', '--stop-signal=SIGKILL'];
const FOR_EVER_SECONDS = '2147483647';
const ADDRESS_POLL_MS = 100;
/** `system prune` removes a network that is idle, so that it exists is only trusted for a burst of steps. */
const BRIDGE_KNOWN_FOR_MS = 5000;

/**
 * All steps are on one bridge, where each can reach a daemon. A step of several containers shares one address, as a pod
 * does: they join the network of an anchor, a container that only sleeps.
 */
export class ContainerNetwork {
  private bridge?: { readonly ready: Promise<void>; readonly untilMs: number };
  /** By attempt folder. */
  private readonly anchors = new Map<string, Promise<void>>();

  constructor(
    private readonly engine: Engine,
    private readonly images: Images,
  ) {}

  /** The options that put one of the step's containers on its network. */
  async join(site: Site): Promise<string[]> {
    await this.provideBridge();
    if (!needsAnchor(site)) return ownNetwork(site);
    const anchor = this.anchors.get(site.folder.path) ?? this.startAnchor(site);
    this.anchors.set(site.folder.path, anchor);
    await anchor;
    return [`--network=container:${ownerOf(site)}`];
  }

  forget(folder: Site['folder']): void {
    this.anchors.delete(folder.path);
  }

  /** A container has no address until it runs. */
  async address(site: Site, signal: AbortSignal): Promise<string> {
    const format = '{{range .NetworkSettings.Networks}}{{.IPAddress}}{{end}}';
    for (;;) {
      const address = await this.engine.call(['container', 'inspect', '--format', format, ownerOf(site)], { signal });
      if (address) return address;
      await sleep(systemClock, ADDRESS_POLL_MS, signal);
    }
  }

  /** The bridge may be in a virtual machine or a user's namespace, so probes go through a port on loopback. */
  async reach(site: Site, port: number): Promise<{ host: string; port: number }> {
    const published = /:(\d+)$/m.exec(await this.engine.call(['port', ownerOf(site), String(port)]))?.[1];
    if (!published) throw new Error('the container is not running yet');
    return { host: LOOPBACK, port: Number(published) };
  }

  private provideBridge(): Promise<void> {
    if (this.bridge && systemClock.now() < this.bridge.untilMs) return this.bridge.ready;
    const ready = this.createBridge();
    this.bridge = { ready, untilMs: systemClock.now() + BRIDGE_KNOWN_FOR_MS };
    ready.catch(() => {
      this.bridge = undefined;
    });
    return ready;
  }

  private async createBridge(): Promise<void> {
    const exists = (): Promise<boolean> => this.engine.succeeds(['network', 'inspect', NETWORK]);
    try {
      if (!(await exists()))
        await this.engine.call([
          'network',
          'create',
          ...(this.engine.name === 'podman' ? ['--disable-dns'] : []),
          NETWORK,
        ]);
    } catch (error) {
      // Another server may have been quicker.
      if (await exists()) return;
      throw error;
    }
  }

  /** Any of the step's images will do that has `sleep`. */
  private async startAnchor(site: Site): Promise<void> {
    const name = ownerOf(site);
    const state = await this.engine
      .call(['container', 'inspect', '--format', '{{.State.Running}}', name])
      .catch(() => undefined);
    if (state === 'true') return;
    const options = [
      'run',
      '--detach',
      `--name=${name}`,
      `--label=${attemptLabel(site.folder)}`,
      ...SLEEP_FOR_EVER,
      ...ownNetwork(site),
    ];
    let failure: unknown;
    for (const image of new Set([...site.plan.mains, ...site.plan.sidecars].map((each) => each.image ?? ''))) {
      if (state !== undefined || failure) await this.engine.succeeds(['rm', '--force', name]);
      try {
        await this.engine.call([...options, (await this.images.find(image)).id, FOR_EVER_SECONDS]);
        return;
      } catch (error) {
        failure = error;
      }
    }
    throw new Error(`to share a network, one of the step's images must have \`sleep\`: ${messageOf(failure)}`);
  }
}

function needsAnchor({ plan }: Site): boolean {
  return plan.mains.length + plan.sidecars.length > 1;
}

function ownerOf(site: Site): string {
  return containerName(site.folder, needsAnchor(site) ? ANCHOR : (site.plan.mains[0]?.name ?? ''));
}

function ownNetwork({ plan, hostname }: Site): string[] {
  const ports = new Set([...plan.mains, ...plan.sidecars].flatMap((container) => probedPort(container) ?? []));
  return [
    `--network=${NETWORK}`,
    `--hostname=${hostname}`,
    ...Array.from(ports, (port) => `--publish=${LOOPBACK}::${port}`),
  ];
}
