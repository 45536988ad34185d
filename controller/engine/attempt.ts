import type { Attempt } from '@/controller/ports/runner';
import { ANNOTATION } from '@/lib/model/labels';
import { podNameOf } from '@/lib/model/names';
import type { RunNode } from '@/lib/model/node';
import type { RunHead } from '@/lib/model/run';

export function attemptOf(
  { metadata }: RunHead,
  node: Pick<RunNode, 'id' | 'epoch' | 'templateName' | 'templateRef'>,
): Attempt {
  const { namespace, name, uid, annotations } = metadata;
  return {
    run: { namespace, name, uid },
    nodeId: node.id,
    epoch: node.epoch,
    podName: podNameOf(name, node, annotations?.[ANNOTATION.podNameFormat]),
  };
}
