import { quoted } from '@/lib/language/errors';
import { guidance } from '@/lib/language/suggest';
import { ANNOTATION } from '@/lib/model/labels';
import { type RunNode, TOP } from '@/lib/model/node';
import type { KubeObject } from '@/lib/model/objects';
import { stepOf } from '@/lib/views/attempts';
import { stepPath } from '@/lib/views/names';
import { type Place, Places } from '../play/places';
import type { Played } from '../play/player';
import { type FileFault, faultIn, type Source, type Subject } from '../play/subject';

const FINDING_KINDS = ['cannot-run', 'missing-value', 'hidden-failure', 'endless-wait', 'deadlock'] as const;
type FindingKind = (typeof FINDING_KINDS)[number];

export interface Finding extends Place {
  /** A `note` is worth knowing, and is no fault. */
  readonly kind: FindingKind | 'note';
  readonly message: string;
  /** The name of the step or task, or else of its template. */
  readonly step: string;
  /** What was done to the run to bring it about, if anything. */
  readonly trigger?: string;
}

export function nameIn({ run }: Played, node: RunNode): string {
  const step = stepOf(run.nodes, node);
  return quoted((step.parentId === TOP && step.templateName) || stepPath(run.nodes, node));
}

export function findingAt(
  subject: Subject,
  { run }: Played,
  node: RunNode,
  kind: Finding['kind'],
  message: string,
): Finding {
  const { call, templateRef, templateName = '' } = stepOf(run.nodes, node);
  return {
    ...new Places(subject, run).cause(node),
    kind,
    message,
    step: call ?? templateRef?.template ?? templateName,
  };
}

function acceptedBy({ value }: Source): string[] {
  return (value as KubeObject).metadata.annotations?.[ANNOTATION.accept]?.match(/[^\s,]+/g) ?? [];
}

/** The workflow may accept it, or the template in which it stands. */
export function isAccepted({ kind, step, source }: Finding, origin: Source): boolean {
  return [origin, source].flatMap(acceptedBy).some((entry) => entry === kind || entry === `${kind}:${step}`);
}

export function acceptanceErrors(source: Source): FileFault[] {
  return acceptedBy(source).flatMap((entry) => {
    const [kind = ''] = entry.split(':');
    if (FINDING_KINDS.some((each) => each === kind)) return [];
    const message = `${quoted(kind)} is not a kind of finding${guidance(kind, FINDING_KINDS)}`;
    return faultIn(source, { path: ['metadata', 'annotations', ANNOTATION.accept], message });
  });
}
