import { ANNOTATION } from '@/lib/model/labels';
import { podNameOf } from '@/lib/model/names';
import type { RunNode } from '@/lib/model/node';
import type { RunHead } from '@/lib/model/run';
import type { Attempt } from '../runner/runner';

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
