import { attemptOf } from '@/controller/engine/attempt';
import type { LogLine, LogSource } from '@/controller/ports/logs';
import { hasLog, type RunNode } from '@/lib/model/node';
import type { Run } from '@/lib/model/run';
import { clipMiddle } from '@/lib/views/names';
import { plainText } from '@/lib/views/terminal';

const LINES_TOLD = 10;
const MAX_LINE_LENGTH = 200;

/** The last line of each of the step's containers. A log that cannot be read counts as empty. */
export async function lastLinesOf(logs: LogSource, run: Run, node: RunNode): Promise<LogLine[]> {
  if (!hasLog(node)) return [];
  const attempt = attemptOf(run, node);
  const containers = await logs.containers(attempt).catch(() => []);
  const pages = await Promise.allSettled(
    containers.map((container) => logs.page({ attempt, container }, { count: 1 })),
  );
  return pages.flatMap((page) => (page.status === 'fulfilled' ? page.value.lines : []));
}

/** For a message, which goes out without them if they cannot be read. */
export async function tailOf(logs: LogSource, run: Run, node: RunNode | undefined): Promise<string[]> {
  const pod = node?.type === 'Container' ? run.nodes.get(node.parentId) : node;
  if (!node || !pod || !hasLog(pod)) return [];
  const log = { attempt: attemptOf(run, pod), container: pod === node ? 'main' : node.displayName };
  const page = await logs.page(log, { count: LINES_TOLD }).catch(() => undefined);
  return page?.lines.map(({ text }) => clipMiddle(plainText(text), MAX_LINE_LENGTH)) ?? [];
}
