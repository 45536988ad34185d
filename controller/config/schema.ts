import * as z from 'zod';
import { goDurationNs } from '@/lib/language/duration';
import type { ArtifactRepository } from '@/lib/model/artifact';
import { isRecord, type JsonObject } from '@/lib/model/json';
import type { WorkflowSpec } from '@/lib/model/manifest';
import type { ObjectMeta } from '@/lib/model/objects';
import type { EnvFromSource, EnvVar, Resources, VolumeMount } from '@/lib/model/pod';
import { ATTENTION_SCHEMA, HTTP_URL, NOTIFICATIONS_SCHEMA } from './notifications';
import { OUTBOUND_SCHEMA } from './outbound';
import { PERSISTENCE_SCHEMA } from './persistence';
import { EXECUTOR_PLUGINS_SCHEMA, LOCAL_PLUGINS_SCHEMA } from './plugins';
import { RETENTION_POLICY_SCHEMA, RETENTION_SCHEMA } from './retention';
import { SSO_SCHEMA } from './sso';
import { SYNCHRONIZATION_SCHEMA } from './synchronization';

/** A map whose fields are Kubernetes' or Argo's to define, passed on as it is. */
const mapOf = <T>(): z.ZodType<T> => z.custom<T>(isRecord, 'expected a map');
const count = z.int().nonnegative();
const words = z.array(z.string());

/** Under the keys of Argo's workflow-controller-configmap. */
export const ARGO_KEYS = {
  parallelism: count.optional(),
  namespaceParallelism: count.optional(),
  workflowDefaults: z
    .strictObject({ metadata: mapOf<ObjectMeta>().optional(), spec: mapOf<WorkflowSpec>().optional() })
    .optional(),
  workflowRestrictions: z.strictObject({ templateReferencing: z.enum(['Strict', 'Secure']).optional() }).optional(),
  artifactRepository: mapOf<ArtifactRepository>().optional(),
  images: z.record(z.string(), z.strictObject({ entrypoint: words.optional(), cmd: words.optional() })).optional(),
  executor: z
    .strictObject({
      image: z.string().optional(),
      imagePullPolicy: z.string().optional(),
      resources: mapOf<Resources>().optional(),
      env: z.array(mapOf<EnvVar>()).optional(),
      envFrom: z.array(mapOf<EnvFromSource>()).optional(),
      securityContext: mapOf<JsonObject>().optional(),
      volumeMounts: z.array(mapOf<VolumeMount>()).optional(),
    })
    .optional(),
  mainContainer: mapOf<JsonObject>().optional(),
  initlessPod: z.strictObject({ enabled: z.boolean().optional() }).optional(),
  podGCDeleteDelayDuration: z
    .string()
    .refine((text) => goDurationNs(text) !== undefined, 'expected a duration such as 30s')
    .optional(),
  persistence: PERSISTENCE_SCHEMA.optional(),
  synchronization: SYNCHRONIZATION_SCHEMA.optional(),
  retentionPolicy: RETENTION_POLICY_SCHEMA.optional(),
  links: z
    .array(
      z.strictObject({
        name: z.string(),
        scope: z.string().default(''),
        url: z.string(),
        target: z.string().optional(),
      }),
    )
    .optional(),
  columns: z
    .array(z.strictObject({ name: z.string(), type: z.enum(['label', 'annotation']), key: z.string() }))
    .optional(),
  namespace: z.string().optional(),
  instanceID: z.string().optional(),
  nodeEvents: z.strictObject({ enabled: z.boolean().optional() }).optional(),
  workflowEvents: z.strictObject({ enabled: z.boolean().optional() }).optional(),
  resourceRateLimit: z.strictObject({ limit: z.number().nonnegative().optional(), burst: count.optional() }).optional(),
  kubeConfig: z
    .never("steps' helpers always reach the API server with their pod's service account; remove this")
    .optional(),
  disableAgentPodCreation: z
    .literal(
      false,
      'the controller sends HTTP steps itself, and would go on doing so; restrict them with outbound, and remove this',
    )
    .optional(),
  sso: SSO_SCHEMA.optional(),
};

/** Headway's own. */
const OWN_KEYS = {
  formerArtifactRepositories: z.array(mapOf<ArtifactRepository>()).optional(),
  flyte: z.strictObject({ enabled: z.boolean().optional() }).optional(),
  leaderElection: z
    .strictObject({ namespace: z.string().optional(), leaseSeconds: z.int().min(2).optional() })
    .optional(),
  doctor: z.strictObject({ stuckAfterSeconds: z.int().positive().optional() }).optional(),
  attention: ATTENTION_SCHEMA.optional(),
  notifications: NOTIFICATIONS_SCHEMA.optional(),
  retention: RETENTION_SCHEMA.optional(),
  outbound: OUTBOUND_SCHEMA.optional(),
  executorPlugins: EXECUTOR_PLUGINS_SCHEMA.optional(),
  local: z
    .strictObject({
      maxRunningSteps: z.int().positive().optional(),
      plugins: LOCAL_PLUGINS_SCHEMA.optional(),
      hostPaths: z.array(z.string().startsWith('/', 'a folder must be given by its absolute path')).optional(),
    })
    .optional(),
  server: z
    .strictObject({
      publicUrl: HTTP_URL.optional(),
      allowedHosts: words.optional(),
      requestsPerSecond: z.int().positive().optional(),
      openRequests: z.int().positive().optional(),
    })
    .optional(),
};

export const CONFIG_SCHEMA = z.strictObject({ ...ARGO_KEYS, ...OWN_KEYS });

export type Config = z.infer<typeof CONFIG_SCHEMA>;
