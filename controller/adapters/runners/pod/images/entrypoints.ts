// The shim takes the place of an image's entrypoint, so it has to be told what that was.

import type { KubeClient } from '@/controller/adapters/kubernetes/client';
import type { PodSpec } from '@/controller/adapters/kubernetes/pod-kinds';
import { HeadwayError, hasCode } from '@/lib/model/errors';
import { messageOf } from '@/lib/model/json';
import { type Entrypoint, lackingCommand } from '../build/pod';
import type { PodContext } from '../context';
import { Held } from '../refusals';
import { credentialsFor } from './pull-secrets';
import { parseImage } from './reference';
import type { Registries } from './registry';

/** A tag can move, and registries limit how often they may be asked. */
const CACHE_MS = 5 * 60_000;
const CACHE_ERROR_MS = 10_000;
/** After this the step is requeued, so that a slow registry does not block the launch of others. */
const MAX_BLOCKING_MS = 1000;

interface CachedLookup {
  answer: Promise<Entrypoint>;
  untilMs: number;
}

export class Entrypoints {
  private readonly lookups = new Map<string, CachedLookup>();
  private registries?: Registries;

  constructor(private readonly context: Pick<PodContext, 'config' | 'clock'> & { client: Pick<KubeClient, 'get'> }) {}

  /** By image, for the containers that have no `command`: from the `images` setting, else from the registry. */
  async forPod(pod: PodSpec, namespace: string): Promise<Map<string, Entrypoint>> {
    const found = new Map<string, Entrypoint>();
    for (const { name, image, args } of lackingCommand(pod)) {
      if (!image) throw new HeadwayError('Invalid', `container ${name} has no image`);
      const known = this.context.config.images?.[image] ?? (await this.lookUp(image, pod, namespace));
      if (!known.entrypoint?.length && !known.cmd?.length && !args?.length) {
        throw new HeadwayError('Invalid', `container ${name} has no command, and neither has its image ${image}`);
      }
      found.set(image, known);
    }
    return found;
  }

  /** An answer is shared only among pods with the same credentials. */
  private lookUp(image: string, pod: PodSpec, namespace: string): Promise<Entrypoint> {
    const nowMs = this.context.clock.now();
    for (const [key, { untilMs }] of this.lookups) if (untilMs < nowMs) this.lookups.delete(key);
    const key = JSON.stringify([image, namespace, pod.serviceAccountName, pod.imagePullSecrets]);
    const lookup = this.lookups.get(key) ?? this.begin(image, this.ask(image, pod, namespace));
    this.lookups.set(key, lookup);
    return lookup.answer;
  }

  private begin(image: string, asking: Promise<Entrypoint>): CachedLookup {
    const { clock } = this.context;
    const outcome = asking.catch((error: unknown) => {
      const problem = `The entrypoint of ${image} is unknown: ${messageOf(error)}`;
      const message = `${problem}. Give the container a command, or list the image in the images setting of the config.`;
      throw hasCode(error, 'Unavailable') ? new Held('image', message) : new HeadwayError('Invalid', message);
    });
    const pending = new Promise<never>((_, reject) => {
      clock.after(MAX_BLOCKING_MS, () =>
        reject(new Held('image', `Asking the registry for the entrypoint of ${image}`)),
      );
    });
    const lookup = { answer: Promise.race([outcome, pending]), untilMs: Number.POSITIVE_INFINITY };
    const keep = (forMs: number) => (): void => {
      lookup.answer = outcome;
      lookup.untilMs = clock.now() + forMs;
    };
    outcome.then(keep(CACHE_MS), keep(CACHE_ERROR_MS));
    return lookup;
  }

  private async ask(image: string, pod: PodSpec, namespace: string): Promise<Entrypoint> {
    const reference = parseImage(image);
    // A public image needs no credentials, so lacking the right to read pull secrets is not an error.
    const credentials = await credentialsFor(this.context.client, pod, namespace, reference.registry).catch(
      (error: unknown) => {
        if (!hasCode(error, 'Forbidden')) throw error;
        return undefined;
      },
    );
    const { Registries } = await import('./registry');
    this.registries ??= new Registries(this.context.clock);
    return this.registries.entrypointOf(reference, credentials);
  }
}
