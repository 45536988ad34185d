// How the helper tells of a data or plugin step. Both files reach the controller in the shim's reports.
import type { Template } from '@/lib/model/template';
import { SHARED_DIR } from '../layout';

/** The step's phase, message and outputs, as JSON. To the shim it is an output parameter like any other. */
export const ANSWER = { name: 'headway-answer', path: `${SHARED_DIR}/answer.json` } as const;
/** What the step waits for. shim/board.go has the same name. */
export const HOLD_FILE = `${SHARED_DIR}/hold.json`;

export function givesAnswer({ data, plugin }: Template): boolean {
  return Boolean(data ?? plugin);
}
