import { once } from 'node:events';
import { LRUCache } from 'lru-cache';
import { messageOf } from '@/lib/model/json';
import type { StepHold } from '@/lib/model/waits';
import type { PlannedContainer } from '../plan';
import type { Engine } from './engine';

const PULL_TIMEOUT_MS = 60 * 60_000;
/** An image may be built again under its name, so what we know of it is only trusted for a burst of steps. */
const KNOWN_FOR_MS = 2000;
/** Offline, a pull may take long to fail, so the steps that follow one do not try. */
const FAILURE_KNOWN_FOR_MS = 60_000;
const MAX_KNOWN_IMAGES = 1000;
/** The registry answered, and said no. */
const REFUSED = /denied|unauthorized|manifest unknown|not found/i;

export interface Image {
  readonly id: string;
  readonly workingDir: string;
  /** A name or a number, without the group. */
  readonly user: string;
}

interface Pull {
  readonly done: Promise<unknown>;
  readonly cancel: AbortController;
  waiters: number;
}

/** As Kubernetes reads a name without a registry. Podman would ask which one is meant. */
function qualified(image: string): string {
  const [first = '', ...rest] = image.split('/');
  if (rest.length === 0) return `docker.io/library/${image}`;
  return /[.:]|^localhost$/.test(first) ? image : `docker.io/${image}`;
}

/** Kubernetes' default: a tag that is expected to move is always pulled. */
function defaultPullPolicy(image: string): string {
  return /:latest(@|$)/.test(image) || !/[:@][^/]*$/.test(image) ? 'Always' : 'IfNotPresent';
}

/** An engine's images. Steps that need the same one share a pull, which ends when the last of them is stopped. */
export class Images {
  private readonly known = new LRUCache<string, Promise<Image>>({ max: MAX_KNOWN_IMAGES, ttl: KNOWN_FOR_MS });
  private readonly failures = new LRUCache<string, string>({ max: MAX_KNOWN_IMAGES, ttl: FAILURE_KNOWN_FOR_MS });
  private readonly pulls = new Map<string, Pull>();

  constructor(private readonly engine: Engine) {}

  /** Rejects if the engine does not have it. */
  find(name: string): Promise<Image> {
    const known = this.known.get(name);
    if (known) return known;
    const found = this.inspect(name);
    this.known.set(name, found);
    found.catch(() => this.known.delete(name));
    return found;
  }

  /** Gives a warning if a pull failed and this machine's copy stands in, as it must offline or for a local build. */
  async provide(
    { name, image, imagePullPolicy }: PlannedContainer,
    hold: (hold: StepHold) => void,
    signal: AbortSignal,
  ): Promise<string[]> {
    if (!image) throw new Error(`${name}: it names no image`);
    const policy = imagePullPolicy || defaultPullPolicy(image);
    const isThere = (await this.find(image).catch(() => undefined)) !== undefined;
    if (isThere && policy !== 'Always') return [];
    if (policy === 'Never') throw new Error(`the image ${image} is not there, and imagePullPolicy is Never`);
    let failure = isThere && !imagePullPolicy ? this.failures.get(image) : undefined;
    if (failure === undefined) {
      hold({ kind: 'image', detail: `pulling ${image}` });
      failure = await this.pull(image, signal).then(() => undefined, messageOf);
      signal.throwIfAborted();
      this.failures.set(image, failure);
      this.known.delete(image);
    }
    if (failure === undefined) return [];
    if (isThere && !(imagePullPolicy && REFUSED.test(failure))) {
      return [`The image ${image} could not be pulled, so this machine's copy was used: ${failure}`];
    }
    throw new Error(
      `the image ${image} could not be pulled (to run without images, use --runtime sandbox): ${failure}`,
    );
  }

  private async inspect(name: string): Promise<Image> {
    const format = '{{.Id}}\n{{json .Config}}';
    const printed = await this.engine.call(['image', 'inspect', '--format', format, '--', name]);
    const [id = '', config = 'null'] = printed.split('\n');
    // Since 28.2, Docker leaves out the fields that are empty, and a template that names one of those fails.
    const { WorkingDir, User }: { WorkingDir?: string; User?: string } = JSON.parse(config) ?? {};
    return { id, workingDir: WorkingDir || '/', user: User?.split(':')[0] || '0' };
  }

  private async pull(image: string, signal: AbortSignal): Promise<void> {
    signal.throwIfAborted();
    const pull = this.pulls.get(image) ?? this.startPull(image);
    pull.waiters++;
    try {
      await Promise.race([pull.done, once(signal, 'abort')]);
      signal.throwIfAborted();
    } finally {
      if (--pull.waiters === 0) {
        this.pulls.delete(image);
        pull.cancel.abort();
      }
    }
  }

  private startPull(image: string): Pull {
    const cancel = new AbortController();
    const done = this.engine.call(['pull', '--quiet', '--', qualified(image)], {
      timeoutMs: PULL_TIMEOUT_MS,
      signal: cancel.signal,
    });
    const pull = { done, cancel, waiters: 0 };
    this.pulls.set(image, pull);
    return pull;
  }
}
