import { LanguageError } from '@/lib/language/errors';
import { messageOf } from '@/lib/model/json';
import { type Done, NodeFault } from './types';

export const OUR_BUG = 'This is a bug in Headway';

/** Whatever is thrown ends one node or one run in Error, and says whose fault it is. */
export function faultVerdict(error: unknown): Done {
  const expected = error instanceof NodeFault || error instanceof LanguageError;
  return { phase: 'Error', message: expected ? error.message : `${OUR_BUG}: ${messageOf(error)}` };
}
