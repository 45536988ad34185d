import { posix } from 'node:path';
import * as z from 'zod';
import { TemplateLibrary } from '@/controller/engine/library';
import { templateScope } from '@/controller/engine/scope';
import { templateFor } from '@/controller/engine/templates';
import { LanguageError } from '@/lib/language/errors';
import type { Scope } from '@/lib/language/scope';
import { substituteDeep } from '@/lib/language/tags';
import { HeadwayError } from '@/lib/model/errors';
import type { RunNode } from '@/lib/model/node';
import type { RunKey } from '@/lib/model/objects';
import { type Run, specOf } from '@/lib/model/run';
import type { Template } from '@/lib/model/template';
import { templateOf } from '@/lib/model/templates';
import type { ArtifactPreview } from '@/lib/views/artifact-preview';
import type { Context } from './context';
import { parseRequest } from './request';
import { findNode, getVisibleRun, NODE_SCHEMA } from './visible-run';

const ARTIFACT_SCHEMA = NODE_SCHEMA.extend({
  side: z.enum(['inputs', 'outputs']),
  artifact: z.string(),
  path: z.string().optional(),
});

/** The template that a node runs, with the values that the engine gives it. A tag that has none stays as written. */
export async function getResolvedTemplate(
  context: Context,
  key: RunKey,
  request: unknown,
): Promise<{ template?: Template }> {
  const run = await getVisibleRun(context, key);
  const node = await findNode(context, run, parseRequest(NODE_SCHEMA, request));
  if (!templateOf(run, run.nodes, node)) return {};
  const body = { ...templateFor(run, node).template, inputs: undefined };
  return {
    template: {
      ...substituteDeep(body, scopeAsStarted(run, node), { nowMs: node.startedMs, random: lostRandom, lenient: true }),
      inputs: node.inputs,
    },
  };
}

export async function previewArtifact(
  context: Context,
  key: RunKey,
  request: unknown,
  signal: AbortSignal,
): Promise<ArtifactPreview> {
  const { side, artifact: name, path, ...named } = parseRequest(ARTIFACT_SCHEMA, request);
  const run = await getVisibleRun(context, key);
  const artifact = (await findNode(context, run, named))[side]?.artifacts?.find((each) => each.name === name);
  if (!artifact) throw new HeadwayError('NotFound', `the node has no artifact "${name}" in its ${side}`);
  const { previewOf } = await import('@/controller/adapters/artifacts/preview');
  const content = await context.artifacts.open(run, artifact, { path, signal });
  return previewOf(content, posix.basename(path ?? artifact.path ?? name));
}

/** The engine's random numbers are not kept, and a guess would pass for the truth. */
function lostRandom(): never {
  throw new LanguageError('a random number cannot be worked out again');
}

/** The variables that a node had as it started, as far as a caller may see them. */
export function scopeAsStarted(run: Run, node: RunNode): Scope {
  const timeAndRandom = { nowMs: node.startedMs, random: lostRandom };
  const library = new TemplateLibrary(run.metadata.namespace, new Map());
  const known = templateScope({ run, nowMs: node.startedMs, library, timeAndRandom: () => timeAndRandom }, node);
  // The caller may have no right to read a ConfigMap, and it may have changed since.
  const fromConfigMaps = (specOf(run).arguments?.parameters ?? [])
    .filter(({ value, valueFrom }) => value === undefined && valueFrom)
    .map(({ name }) => `workflow.parameters.${name}`);
  return { ...known, value: (name) => (fromConfigMaps.includes(name) ? undefined : known.value(name)) };
}
