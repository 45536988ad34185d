import type { Container } from './pod';

/** The fields that a plugin's container must have, and does not. Argo asks for the same. */
export function missingPluginFields({ name, image, ports, resources, securityContext }: Container): string[] {
  const fields = {
    name,
    image,
    ports: ports?.[0]?.containerPort,
    'resources.requests': resources?.requests,
    'resources.limits': resources?.limits,
    securityContext,
  };
  return Object.entries(fields).flatMap(([field, value]) => (value ? [] : field));
}
