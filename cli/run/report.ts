import { systemClock } from '@/controller/base/clock';
import { attemptOf } from '@/controller/engine/attempt';
import type { LogSource } from '@/controller/ports/logs';
import { formatDuration, plural } from '@/lib/format/quantities';
import { isStep, type RunNode, TOP } from '@/lib/model/node';
import type { Run } from '@/lib/model/run';
import { summarize } from '@/lib/model/summary';
import { parameterText } from '@/lib/model/template';
import { failureText } from '@/lib/views/explanation';
import { failuresIn } from '@/lib/views/failures';
import { stepPath } from '@/lib/views/names';
import { runStatus } from '@/lib/views/status';
import { runReason } from '@/lib/views/waits';
import { harmless, painter } from '../terminal';
import { GLYPHS } from './glyphs';

const FAILURES_SHOWN = 5;
const FAILURE_LOG_LINES = 50;

/** What is left to say once the run has ended: logs, outputs and the result. */
export class RunReport {
  private readonly paint;

  constructor(
    private readonly run: Run,
    private readonly logs: LogSource,
    private readonly stream: NodeJS.WriteStream,
  ) {
    this.paint = painter(stream);
  }

  async print({ allLogs }: { allLogs: boolean }): Promise<void> {
    const steps = [...this.run.nodes.descendants(TOP)].filter((node) => isStep(node) && node.step);
    // Whoever runs a single step wants to see what it says.
    if (allLogs || steps.length === 1) for (const step of steps) await this.printLog(step);
    else if (this.run.status.phase !== 'Succeeded') await this.printFailures();
    this.say('');
    const warnings = new Set(steps.flatMap(({ step }) => step?.warnings ?? []));
    for (const warning of warnings) this.say(this.paint('yellow', `Note: ${harmless(warning)}`));
    this.printOutputs();
    this.printResult();
  }

  private async printFailures(): Promise<void> {
    const failures = failuresIn(this.run.nodes, TOP);
    for (const node of failures.slice(0, FAILURES_SHOWN)) await this.printLog(node, FAILURE_LOG_LINES);
    const more = failures.length - FAILURES_SHOWN;
    if (more > 0) this.say(`\n${plural(more, 'more step')} failed; --logs prints every log`);
  }

  private async printLog(node: RunNode, lastLines = Number.POSITIVE_INFINITY): Promise<void> {
    const verdict = node.phase === 'Succeeded' ? '' : `: ${failureText(node)}`;
    this.say(`\n${this.paint('bold', harmless(stepPath(this.run.nodes, node) + verdict))}`);
    const pod = node.type === 'Container' ? this.run.nodes.get(node.parentId) : node;
    if (pod?.type !== 'Pod' || !pod.step) return;
    const attempt = attemptOf(this.run, pod);
    const containers = pod === node ? await this.logs.containers(attempt) : [node.displayName];
    for (const container of containers) {
      const log = { attempt, container };
      const skipped = Math.max(0, (await this.logs.page(log, { count: 1 })).total - lastLines);
      const margin = this.paint('dim', containers.length > 1 ? `  ${container} │ ` : '  │ ');
      if (skipped > 0) this.say(`${margin}… ${plural(skipped, 'earlier line')}; --logs prints them`);
      const range = { from: skipped + 1, follow: false, signal: new AbortController().signal };
      for await (const lines of this.logs.stream(log, range)) {
        this.say(lines.map(({ text }) => margin + harmless(text)).join('\n'));
      }
    }
  }

  private printOutputs(): void {
    const { nodes, metadata, status } = this.run;
    const parameters = [nodes.get(metadata.name), status].flatMap((owner) => owner?.outputs?.parameters ?? []);
    const values = new Map(parameters.map(({ name, value }) => [name, parameterText(value ?? '')]));
    for (const [name, value] of values) this.say(harmless(`${name} = ${value}`));
  }

  private printResult(): void {
    const { metadata, status } = this.run;
    const summary = summarize(this.run);
    const { status: shown, label } = runStatus(summary);
    const [glyph, colour] = GLYPHS[shown];
    const took = formatDuration((status.finishedMs ?? 0) - (status.startedMs ?? status.finishedMs ?? 0));
    const reason = shown === 'stopped' ? undefined : runReason(summary, systemClock.now());
    this.say(
      `${this.paint(colour, `${glyph} ${metadata.name} ${label}`)} after ${took}${reason ? `: ${harmless(reason)}` : ''}`,
    );
  }

  private say(text: string): void {
    this.stream.write(`${text}\n`);
  }
}
