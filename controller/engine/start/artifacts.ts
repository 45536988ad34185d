import { evaluate } from '@/lib/language/expr';
import type { Scope } from '@/lib/language/scope';
import { type SubstituteOptions, soleReference, substituteDeep } from '@/lib/language/tags';
import type { Artifact } from '@/lib/model/artifact';
import { hasLocation, locatedAt, storeOf } from '@/lib/model/artifact-location';
import { isRecord } from '@/lib/model/json';
import { NodeFault } from '../types';

function withSubPath(artifact: Artifact, subPath: string | undefined): Artifact {
  if (!subPath) return artifact;
  if (subPath.split('/').includes('..'))
    throw new NodeFault(`subPath '${subPath}' leaves the artifact '${artifact.name}'`);
  const store = storeOf(artifact);
  if (!store || store.name === 'git' || store.name === 'raw') {
    throw new NodeFault(`artifact '${artifact.name}' has a subPath, which only a key or a URL can have`);
  }
  return locatedAt(artifact, store, `${store.address?.replace(/\/$/, '')}/${subPath.replace(/^\//, '')}`);
}

/** Follows `from` or `fromExpression`. Nothing comes of an optional artifact that was never made. */
export function resolveArtifact(wanted: Artifact, scope: Scope, options: SubstituteOptions): Artifact | undefined {
  const { name, from, fromExpression, subPath, optional, globalName } = wanted;
  if (!from && !fromExpression) return substituteDeep(wanted, scope, options);
  const source = fromExpression
    ? evaluate(fromExpression, scope, options)
    : scope.value(soleReference(from ?? '', scope) ?? '');
  const store = isRecord(source) && hasLocation(source) ? storeOf(source) : undefined;
  if (store) {
    const { archive } = source as Pick<Artifact, 'archive'>;
    const found = locatedAt({ name, globalName, archive } as Artifact, store, store.address);
    return withSubPath(found, substituteDeep(subPath, scope, options));
  }
  // What an optional input did not get, it hands on as missing; the next to take it decides whether that matters.
  if (optional || (isRecord(source) && source.optional === true)) return undefined;
  throw new NodeFault(`artifact '${name}' cannot be taken from ${from ?? fromExpression}: it was not made`);
}
