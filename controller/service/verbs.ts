import * as apply from './apply';
import * as argo from './argo';
import * as bulk from './bulk';
import type { Caller, Context } from './context';
import * as cronSlots from './cron-slots';
import * as dashboard from './dashboard';
import * as draft from './draft';
import * as explain from './explain';
import * as flyte from './flyte/verbs';
import * as live from './live/follow';
import * as logs from './logs/verbs';
import * as metrics from './metrics';
import * as previews from './previews';
import * as session from './session';

/**
 * A verb authorises, validates and acts, and takes and gives plain data. One that streams takes an AbortSignal last
 * and resolves to an AsyncIterable, so that a refusal comes before the first byte of the reply.
 */
type Verb = (context: Context, caller: Caller, ...input: never[]) => Promise<unknown>;

/** One file a topic, which exports only verbs and types. */
export const VERBS = {
  ...apply,
  ...argo,
  ...bulk,
  ...dashboard,
  ...draft,
  ...cronSlots,
  ...metrics,
  ...explain,
  ...flyte,
  ...live,
  ...logs,
  ...previews,
  ...session,
} satisfies Record<string, Verb>;
