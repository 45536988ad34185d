// Shows that the simulator can fail: each bug is planted in a copy of the production code, and has to be caught.
import { execFile } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { build } from 'esbuild';
import { expect, it, onTestFinished } from 'vitest';
import { RULES } from './rules';

const SEEDS = 1000;

/** The bug, the file under controller/, what to replace and with what, and the rule that must catch it. */
const PLANTED = [
  [
    'results are read only after a check that can fail',
    'engine/decide.ts',
    "if (change.kind === 'report')",
    "if (change.kind === 'report' && !run.status.ending)",
    'facts-first',
  ],
  [
    'a report wakes nobody',
    'reconcilers/workflow/controller.ts',
    'this.loop.enqueue(keyText(attempt.run));',
    '',
    'every-run-ends',
  ],
  [
    'daemons are not stopped with their template',
    'engine/ending.ts',
    'else if (child.daemon) beginEnding',
    'else if (false) beginEnding',
    'every-run-ends',
  ],
  [
    "a failed item freezes its loop's other items",
    'engine/nodes/fan.ts',
    'gate = gateOf(pass, boundary);',
    'if (pass.nodes.tally(group.id).children.failed > 0) return AWAIT_CHILDREN; gate = gateOf(pass, boundary);',
    'no-engine-error',
  ],
  [
    'a continued run keeps a step whose command has changed',
    'engine/actions/continue/staleness.ts',
    'if (past === digestFor(now)) return undefined;',
    'return undefined;',
    'continued-equals-fresh',
  ],
  ['a rejected write is dropped', 'loop/loop.ts', 'this.wakeAt(key, retryAtMs);', '', 'every-run-ends'],
  [
    'a step is started though its version is stale',
    'reconcilers/workflow/reconciler.ts',
    'const mustWrite =',
    'for (const effect of effects) if (effect.kind === "start") this.parts.effects.add(effect); const mustWrite =',
    'intent-before-action',
  ],
  [
    'a restart starts finished steps again',
    'engine/decide.ts',
    "yield* collect(pass.nodes.group('open').toArray().sort(), (id) => pass.node(id))",
    '[...pass.nodes.all()].map((node) => ({ ...node, step: node.step && { launchedMs: 0 } }))',
    'one-process-per-attempt',
  ],
  [
    'a task starts before its last dependency',
    'engine/nodes/dag.ts',
    'task.dependencies.findLast(',
    'task.dependencies.slice(0, 1).findLast(',
    'dependencies-first',
  ],
  [
    'a late report rewrites a result',
    'engine/facts.ts',
    'const isOver =',
    "if (current?.phase === 'Failed') pass.update(current.id, { phase: 'Succeeded' }); const isOver =",
    'results-stand',
  ],
  [
    'evidence goes before its result is stored',
    'reconcilers/workflow/reconciler.ts',
    'const mustWrite =',
    'for (const effect of effects) if (effect.kind === "release") this.parts.effects.add(effect); const mustWrite =',
    'stored-before-released',
  ],
  [
    'parallelism lets one too many start',
    'engine/gate.ts',
    'activeSteps >= limit',
    'activeSteps > limit',
    'parallelism',
  ],
  [
    'a retry strategy allows one attempt too many',
    'engine/nodes/retry-policy.ts',
    'last.index >= (',
    'last.index > (',
    'retry-limit',
  ],
  [
    "locks are granted before every run's claims are known",
    'reconcilers/workflow/controller.ts',
    'for (const key of await store.runs.openKeys())',
    'for (const key of [])',
    'lock-limit',
  ],
  [
    'a lock outlives a deleted run',
    'reconcilers/workflow/reconciler.ts',
    'if (isChanged) this.parts.locks.sync',
    'if (isChanged && run) this.parts.locks.sync',
    'nothing-is-left',
  ],
  [
    'a stale write overwrites a newer one',
    'adapters/store/rules.ts',
    'if (uid === stored.uid && (',
    'if (uid === stored.uid && (true || ',
    'results-stand',
  ],
  [
    'an exit handler fires again',
    'engine/start/hooks.ts',
    'if (startedNode(pass, name)) return false;',
    'if (startedNode(pass, name) && startedNode(pass, name).phase !== "Failed") return false;',
    'cached-equals-scratch',
  ],
  [
    'a suspended run starts steps',
    'engine/gate.ts',
    "if (isSuspended(pass)) return { kind: 'person', reason: 'resume' };",
    '',
    'nothing-starts-when-held',
  ],
  ['a freed slot wakes nobody', 'engine/pass.ts', 'this.workflowSlotFreed = true;', ';', 'cached-equals-scratch'],
  [
    'every pass writes',
    'engine/decide.ts',
    'pass.labelPhase();',
    "pass.labelPhase(); pass.setStatus({ waits: [{ kind: 'turn', sinceMs: nowMs, untilMs: nowMs }], phase: 'Running' });",
    'bounded-work',
  ],
  [
    'a wait for a lock goes unsaid',
    'engine/evaluate.ts',
    "{ waits: [{ kind: 'lock', locks }] }",
    '{ waits: [] }',
    'done-or-waiting',
  ],
  [
    'a run ends before its steps have',
    'engine/decide.ts',
    'pass.nodes.tally(TOP).liveIds.size > 0',
    'false',
    'ended-means-ended',
  ],
  [
    'a node is added to the sums again at each change',
    '../lib/model/tree.ts',
    'addSums(ownSums(next), ownSums(previous), -1)',
    'ownSums(next)',
    'tallies-add-up',
  ],
  [
    'a new controller writes to runs that have ended',
    'reconcilers/workflow/controller.ts',
    'for (const key of await store.runs.openKeys())',
    `for (const key of (await store.runs.list({ limit: 9, phases: ['Succeeded', 'Failed'] })).runs) {
      const run = await store.runs.get(key);
      const { patchHead } = await import('@/lib/model/run');
      if (run) await store.runs.write(patchHead(run, { status: { ...run.status, message: run.metadata.resourceVersion } }));
    }
    for (const key of await store.runs.openKeys())`,
    'rest-is-final',
  ],
  [
    'a restart gives running steps up',
    'engine/decide.ts',
    'repeatEffect(pass, node);',
    "foldReport(pass, { attempt: { run: pass.run.metadata, nodeId: node.id, epoch: node.epoch }, phase: 'Error' });",
    'faults-change-no-outcome',
  ],
  [
    'an action crashes on a run that has ended',
    'engine/actions/shutdown.ts',
    'new HeadwayError(',
    'new TypeError(',
    'actions-are-total',
  ],
  [
    "a slot's run is made anew after a crash",
    'reconcilers/cron/controller.ts',
    'if (existing) return settleClaim(decision, { run: existing });',
    'if (existing) await runs.delete(key);',
    'a-slot-runs-once',
  ],
  ['Forbid lets runs overlap', 'reconcilers/cron/decide.ts', "!== 'Forbid'", "!== 'Never'", 'forbid-forbids'],
  [
    'a skipped slot is not noted',
    'reconcilers/cron/decide.ts',
    'withPassed(ledger, oneSlot(slotMs, skipReason), cron)',
    'ledger',
    'every-slot-is-accounted-for',
  ],
  [
    "a schedule's run is counted twice",
    'reconcilers/cron/children.ts',
    'ended.length - failures',
    '2 * (ended.length - failures)',
    'a-run-is-counted-once',
  ],
  [
    "a TaskAction's rejected write is dropped",
    'reconcilers/flyte/controller.ts',
    'await this.write(action, decision);',
    'try { await this.write(action, decision); } catch { return { worked: false }; }',
    'every-action-ends',
  ],
];

async function buildWith(file, original, replacement) {
  const folder = mkdtempSync(join(tmpdir(), 'headway-planted-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const path = new URL(`../../controller/${file}`, import.meta.url).pathname;
  const source = readFileSync(path, 'utf8');
  expect(source, 'the code has changed, so plant the bug anew').toContain(original);
  const plant = ({ path: loaded }) =>
    loaded === path ? { contents: source.replace(original, replacement), loader: 'ts' } : undefined;
  const outfile = join(folder, 'simulator.mjs');
  await build({
    entryPoints: [new URL('main.ts', import.meta.url).pathname],
    bundle: true,
    platform: 'node',
    format: 'esm',
    outfile,
    plugins: [{ name: 'plant', setup: (bundler) => bundler.onLoad({ filter: /\.ts$/ }, plant) }],
  });
  return outfile;
}

it('plants a breach of every rule', () => {
  expect(new Set(PLANTED.map((plant) => plant.at(-1)))).toEqual(new Set(RULES));
});

it.each(PLANTED)('catches it when %s', { timeout: 900_000 }, async (_, file, original, replacement, rule) => {
  const simulator = await buildWith(file, original, replacement);
  const { code, stdout } = await new Promise((resolve) => {
    execFile(process.execPath, [simulator, '--seeds', String(SEEDS), '--rule', rule, '--bail'], (error, stdout) =>
      resolve({ code: error?.code, stdout }),
    );
  });
  expect([code, /breach of ([\w-]+)/.exec(stdout)?.[1]]).toEqual([1, rule]);
});
