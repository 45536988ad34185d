import { type Fault, formatPath } from '@/lib/language/fault';
import { hasCode } from '@/lib/model/errors';
import { messageOf } from '@/lib/model/json';
import type { KubeObject } from '@/lib/model/objects';

export interface CheckFinding {
  readonly severity: Fault['severity'];
  /** The object, or the setting. */
  readonly subject: string;
  readonly message: string;
}

export function nameOf({ kind, metadata: { namespace, name } }: KubeObject): string {
  return `${kind} ${namespace ? `${namespace}/` : ''}${name}`;
}

export class Findings {
  readonly all: CheckFinding[] = [];

  error(subject: string, message: string): void {
    this.all.push({ severity: 'error', subject, message });
  }

  warning(subject: string, message: string): void {
    this.all.push({ severity: 'warning', subject, message });
  }

  add(subject: string, faults: readonly Fault[]): void {
    for (const { severity, path, message } of faults) {
      this[severity](subject, path.length > 0 ? `${formatPath(path)}: ${message}` : message);
    }
  }

  /** What may not be read is reported as unchecked, so that silence means that all is well. */
  async reading<T>(subject: string, read: Promise<T>): Promise<T | undefined> {
    try {
      return await read;
    } catch (error) {
      if (!hasCode(error, 'Forbidden', 'NotFound')) throw error;
      this.error(subject, `this could not be checked: ${messageOf(error)}`);
      return undefined;
    }
  }
}
