import { LEDGER_ANNOTATION } from '@/lib/cron/ledger';
import { evaluateCondition } from '@/lib/language/expr';
import { type Scope, scopeOf } from '@/lib/language/scope';
import { substitute } from '@/lib/language/tags';
import { evaluateWhen } from '@/lib/language/when';
import type { CronWorkflow } from '@/lib/model/manifest';
import type { StringMap } from '@/lib/model/objects';

function mapVariables(name: string, map: StringMap): Record<string, string> {
  const entries = Object.entries(map).map(([key, value]) => [`cronworkflow.${name}.${key}`, value]);
  return { ...Object.fromEntries(entries), [`cronworkflow.${name}.json`]: JSON.stringify(map) };
}

function cronScope({ metadata, status }: CronWorkflow): Scope {
  const { [LEDGER_ANNOTATION]: _, ...annotations } = metadata.annotations ?? {};
  return scopeOf({
    ...mapVariables('labels', metadata.labels ?? {}),
    ...mapVariables('annotations', annotations),
    'cronworkflow.name': metadata.name,
    'cronworkflow.namespace': metadata.namespace,
    'cronworkflow.succeeded': status?.succeeded ?? 0,
    'cronworkflow.failed': status?.failed ?? 0,
    'cronworkflow.lastScheduledTime': status?.lastScheduledTime ?? null,
  });
}

/** Both throw a LanguageError if the expression is at fault. */
export function whenHolds(cron: CronWorkflow, nowMs: number): boolean {
  return evaluateWhen(substitute(cron.spec.when ?? '', cronScope(cron), { nowMs }));
}

export function shouldStop(cron: CronWorkflow, nowMs: number): boolean {
  const expression = cron.spec.stopStrategy?.expression;
  return expression ? evaluateCondition(expression, cronScope(cron), { nowMs }) : false;
}
