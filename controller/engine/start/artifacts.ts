import { evaluate } from '@/lib/language/expr';
import type { Scope } from '@/lib/language/scope';
import { soleReference, substituteDeep } from '@/lib/language/tags';
import type { Artifact, ArtifactLocation } from '@/lib/model/artifact';
import { isRecord } from '@/lib/model/json';
import type { Reader } from '../scope/globals';
import { NodeFault } from '../types';

export function hasLocation({ s3, git, http, raw }: ArtifactLocation): boolean {
  return Boolean(s3 ?? git ?? http ?? raw);
}

function withSubPath(artifact: Artifact, subPath: string | undefined): Artifact {
  if (!subPath) return artifact;
  if (subPath.split('/').includes('..'))
    throw new NodeFault(`subPath '${subPath}' leaves the artifact '${artifact.name}'`);
  const join = (base: string | undefined): string => `${base?.replace(/\/$/, '')}/${subPath.replace(/^\//, '')}`;
  if (artifact.s3) return { ...artifact, s3: { ...artifact.s3, key: join(artifact.s3.key) } };
  if (artifact.http) return { ...artifact, http: { ...artifact.http, url: join(artifact.http.url) } };
  throw new NodeFault(`artifact '${artifact.name}' has a subPath, which only S3 and HTTP locations can have`);
}

/** Follows `from` or `fromExpression`. Nothing comes of an optional artifact that was never made. */
export function resolveArtifact(reader: Reader, wanted: Artifact, scope: Scope): Artifact | undefined {
  const { name, from, fromExpression, subPath, optional, globalName } = wanted;
  const timeAndRandom = reader.timeAndRandom(name);
  if (!from && !fromExpression) return substituteDeep(wanted, scope, timeAndRandom);
  const source = fromExpression
    ? evaluate(fromExpression, scope, timeAndRandom)
    : scope.value(soleReference(from ?? '') ?? '');
  if (isRecord(source) && hasLocation(source)) {
    const { s3, git, http, raw, archive }: Omit<Artifact, 'name'> = source;
    return withSubPath(
      { name, globalName, s3, git, http, raw, archive },
      substituteDeep(subPath, scope, timeAndRandom),
    );
  }
  // What an optional input did not get, it hands on as missing; the next to take it decides whether that matters.
  if (optional || (isRecord(source) && source.optional === true)) return undefined;
  throw new NodeFault(`artifact '${name}' cannot be taken from ${from ?? fromExpression}: it was not made`);
}
