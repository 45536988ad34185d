import * as z from 'zod';
import { HTTP_URL } from './notifications';

/** Where a cluster's plugins may come from. As in Argo, both are off unless they are switched on. */
export const EXECUTOR_PLUGINS_SCHEMA = z.strictObject({
  fromConfigMaps: z.boolean().optional(),
  fromWorkflows: z.boolean().optional(),
});

/** By name, the plugins that somebody else keeps running. */
export const LOCAL_PLUGINS_SCHEMA = z.record(
  z.string(),
  z.strictObject({ url: HTTP_URL, tokenFile: z.string().optional() }),
);

export type LocalPlugins = z.infer<typeof LOCAL_PLUGINS_SCHEMA>;
