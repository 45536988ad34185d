import { HeadwayError } from '@/lib/model/errors';

const DOCKER_HUB = 'docker.io';
const REFERENCE = /^(?<name>[\w.[\]:/-]+?)(?::(?<tag>\w[\w.-]*))?(?:@(?<digest>\w+:[0-9a-f]+))?$/;
const REPOSITORY = /^[a-z0-9][a-z0-9._-]*(\/[a-z0-9][a-z0-9._-]*)*$/;
const MAX_REFERENCE_LENGTH = 512;

export interface ImageReference {
  readonly registry: string;
  readonly repository: string;
  /** A digest or a tag. */
  readonly version: string;
}

export function parseImage(image: string): ImageReference {
  const match = image.length <= MAX_REFERENCE_LENGTH ? REFERENCE.exec(image) : undefined;
  const { name = '', tag = 'latest', digest } = match?.groups ?? {};
  const [first = '', ...rest] = name.split('/');
  const hasRegistry = rest.length > 0 && (/[.:]/.test(first) || first === 'localhost');
  const registry = hasRegistry ? registryOf(first) : DOCKER_HUB;
  const path = hasRegistry ? rest.join('/') : name;
  if (!REPOSITORY.test(path) || !URL.canParse(registryUrl(registry))) {
    throw new HeadwayError('Invalid', "that is not an image's name");
  }
  const repository = registry === DOCKER_HUB && !path.includes('/') ? `library/${path}` : path;
  return { registry, repository, version: digest ?? tag };
}

/** From a host's name, or from a key of a Docker config, which may be a URL. */
export function registryOf(address: string): string {
  const [host = ''] = address.replace(/^https?:\/\//, '').split('/');
  return /^(index|registry-1)\.docker\.io$/.test(host) ? DOCKER_HUB : host;
}

/** As Docker does, speaks plain HTTP to this machine only. */
export function registryUrl(registry: string): string {
  if (registry === DOCKER_HUB) return 'https://registry-1.docker.io';
  return `${/^(localhost|127\.0\.0\.1|\[::1\])(:\d+)?$/.test(registry) ? 'http' : 'https'}://${registry}`;
}
