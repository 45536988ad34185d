import { LanguageError } from '../../../errors';
import { checkSize } from '../../budget';
import { characters } from '../shared';
import { type Builtin, type CallContext, contextual, count, type FunctionTable, text } from '../signature';

const DIGITS = '0123456789';
const LETTERS = 'abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ';

function codes(from: number, length: number): string {
  return Array.from({ length }, (_, index) => String.fromCharCode(from + index)).join('');
}

const BYTES = codes(0, 256);

function below({ random }: CallContext, limit: number): number {
  if (!random) throw new LanguageError('random values are not available here');
  return Math.floor(random() * limit);
}

function drawn(context: CallContext, alphabet: string, length: number): string {
  checkSize(length);
  context.budget.spend(2 * Math.max(0, length));
  return Array.from({ length }, () => alphabet[below(context, alphabet.length)]).join('');
}

function drawing(alphabet: string): Builtin {
  return contextual([count], (context, length) => drawn(context, alphabet, length));
}

export const RANDOM: FunctionTable = {
  randAlpha: drawing(LETTERS),
  randNumeric: drawing(DIGITS),
  randAlphaNum: drawing(LETTERS + DIGITS),
  randAscii: drawing(codes(32, 95)),
  randBytes: contextual([count], (context, length) => btoa(drawn(context, BYTES, length))),
  randInt: contextual([count, count], (context, from, to) => {
    if (to <= from) throw new LanguageError('the range is empty');
    return BigInt(from + below(context, to - from));
  }),
  shuffle: contextual([text], (context, whole) =>
    characters(whole)
      .map((character) => ({ character, place: below(context, Number.MAX_SAFE_INTEGER) }))
      .sort((a, b) => a.place - b.place)
      .map(({ character }) => character)
      .join(''),
  ),
  uuidv4: contextual([], (context) =>
    'xxxxxxxx-xxxx-4xxx-yxxx-xxxxxxxxxxxx'.replace(/[xy]/g, (slot) =>
      drawn(context, slot === 'y' ? '89ab' : `${DIGITS}abcdef`, 1),
    ),
  ),
};
