// The OpenAPI document of Headway's own routes. Paths come from the router, and requests from the verbs' own schemas.
import * as z from 'zod';
import { BASE_PATH } from '@/lib/api/base-path';
import type { JsonObject } from '@/lib/model/json';
import manifest from '../../../package.json';
import { DASHBOARD_ROUTES, FAILURE, OPERATIONS, type Operation, PROBES } from './operations';
import type { Route } from './route';

export interface OpenApiOperation {
  readonly summary: string;
  readonly [field: string]: unknown;
}

export interface OpenApiDocument {
  /** By path, and then by method in lower case. */
  readonly paths: Readonly<Record<string, Readonly<Record<string, OpenApiOperation>>>>;
  readonly [field: string]: unknown;
}

const ABOUT =
  "Headway's own routes. Those under /api/v1 are Argo Workflows' API, which Argo's own document describes. " +
  'Any other route under /api/headway serves the dashboard, and may change in any release.';

function schemaOf(schema: z.ZodType): z.core.JSONSchema.BaseSchema {
  return { ...z.toJSONSchema(schema, { io: 'input' }), $schema: undefined };
}

/** A text stands for a media type whose content is not JSON. */
function contentOf(body: z.ZodType | string): Record<string, { schema: object }> {
  return typeof body === 'string'
    ? { [body]: { schema: { type: 'string' } } }
    : { 'application/json': { schema: schemaOf(body) } };
}

function parametersOf(path: string, query: z.ZodType = z.object({})): object[] {
  const inPath = [...path.matchAll(/:(\w+)/g)].map(([, name]) => name);
  const { properties = {}, required = [] } = schemaOf(query);
  return [
    ...inPath.map((name) => ({ name, in: 'path', required: true, schema: { type: 'string' } })),
    ...Object.entries(properties)
      .filter(([name]) => !inPath.includes(name))
      .map(([name, schema]) => ({ name, in: 'query', required: required.includes(name), schema })),
  ];
}

function describe(path: string, { id, summary, description, query, body, reply }: Operation): OpenApiOperation {
  return {
    operationId: id,
    summary,
    description,
    parameters: parametersOf(path, query),
    requestBody: body && { required: true, content: contentOf(body) },
    responses: {
      200: { description: 'Success.', content: contentOf(reply) },
      default: { $ref: '#/components/responses/Failure' },
    },
  };
}

function describeProbe(path: string, summary: string): OpenApiOperation {
  const responses: JsonObject = { 200: { description: 'All is well.' }, 503: { description: 'It is not.' } };
  return { operationId: path.slice(1), summary, security: [], responses };
}

/** Throws if a route is neither described nor listed as the dashboard's, so that none is forgotten. */
export function openApiDocument(routes: readonly Route[]): OpenApiDocument {
  const paths: Record<string, Record<string, OpenApiOperation>> = {};
  for (const { method, path } of routes) {
    const key = `${method} ${path}`;
    if (DASHBOARD_ROUTES.includes(key)) continue;
    const operation = OPERATIONS[key];
    if (!operation) throw new Error(`${key} is missing from controller/api/routes/operations.ts`);
    const template = path.replace(/:(\w+)/g, '{$1}');
    paths[template] = { ...paths[template], [method.toLowerCase()]: describe(path, operation) };
  }
  for (const [path, summary] of Object.entries(PROBES)) paths[path] = { get: describeProbe(path, summary) };
  return {
    openapi: '3.1.0',
    info: { title: 'Headway', version: manifest.version, description: ABOUT },
    servers: [{ url: BASE_PATH || '/' }],
    security: [{ token: [] }],
    paths,
    components: {
      securitySchemes: { token: { type: 'http', scheme: 'bearer' } },
      responses: { Failure: { description: 'The request failed.', content: contentOf(FAILURE) } },
    },
  };
}
