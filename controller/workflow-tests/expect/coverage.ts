// Which templates, and which sides of each `when`, the tests have reached.
import { quoted } from '@/lib/language/errors';
import type { Path, Position } from '@/lib/language/fault';
import type { Run } from '@/lib/model/run';
import type { Template } from '@/lib/model/template';
import { type Place, Places, writtenCalls, writtenSpec } from '../play/places';
import { type Source, type Subject, sourcesUsedBy } from '../play/subject';

type Goal = 'template' | 'true' | 'false';

export interface Unreached extends Position {
  readonly file: string;
  readonly message: string;
}

export interface CoverageReport {
  readonly templates: { readonly reached: number; readonly total: number };
  readonly branches: { readonly reached: number; readonly total: number };
  readonly unreached: readonly Unreached[];
}

interface Target extends Place {
  readonly goal: Goal;
  readonly message: string;
}

function branchesIn(source: Source, template: Template, at: Path): Target[] {
  return writtenCalls(template).flatMap(([{ name, when, inline }, inner]) => {
    const path = [...at, ...inner];
    const sides = when ? (['true', 'false'] as const) : [];
    return [
      ...sides.map((goal) => ({ source, path, goal, message: `the 'when' of ${quoted(name)} was never ${goal}` })),
      ...(inline ? branchesIn(source, inline, [...path, 'inline']) : []),
    ];
  });
}

function targetsIn(source: Source): Target[] {
  const { spec, path: at } = writtenSpec(source);
  return (spec.templates ?? []).flatMap((template, index) => {
    const path = [...at, 'templates', index];
    const message = `the template ${quoted(template.name ?? '')} never ran`;
    return [{ source, path, goal: 'template' as const, message }, ...branchesIn(source, template, path)];
  });
}

export class Coverage {
  /** By each manifest as it was read, the goals that were met in it. */
  private readonly reached = new Map<unknown, { source: Source; goals: Set<string> }>();

  add(subject: Subject, run: Run): void {
    for (const source of sourcesUsedBy(subject.origin, subject.sources))
      if (!this.reached.has(source.value)) this.reached.set(source.value, { source, goals: new Set() });
    const places = new Places(subject, run);
    for (const node of run.nodes.all()) {
      if (node.type === 'TaskGroup' || node.type === 'Container') continue;
      if (node.type !== 'Skipped') this.mark(places.template(node), 'template');
      const side = node.type !== 'Skipped' ? 'true' : node.message?.startsWith("when '") && 'false';
      if (side && node.call) this.mark(places.call(node), side);
    }
  }

  report(): CoverageReport {
    const targets = [...this.reached.values()].flatMap(({ source, goals }) =>
      targetsIn(source).map((target) => ({ ...target, isMet: goals.has([target.goal, ...target.path].join()) })),
    );
    const count = (some: typeof targets): CoverageReport['templates'] => ({
      reached: some.filter(({ isMet }) => isMet).length,
      total: some.length,
    });
    return {
      templates: count(targets.filter(({ goal }) => goal === 'template')),
      branches: count(targets.filter(({ goal }) => goal !== 'template')),
      unreached: targets
        .filter(({ isMet }) => !isMet)
        .map(({ source, path, goal, message }) => ({
          file: source.file,
          ...source.locate(goal === 'template' ? path : [...path, 'when']),
          message,
        })),
    };
  }

  private mark(place: Place | undefined, goal: Goal): void {
    if (place) this.reached.get(place.source.value)?.goals.add([goal, ...place.path].join());
  }
}
