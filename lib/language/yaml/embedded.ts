// YAML that stands as text in a manifest, as a `podSpecPatch` does. Tags can make it any size.
import { type LoadOptions, loadAll } from 'js-yaml';
import { LanguageError } from '../errors';
import { LIMITS } from '../limits';
import { excessOf } from '../size';
import { AS_KUBECTL } from './scalars';

const MOST = { values: LIMITS.embeddedValues, length: LIMITS.embeddedLength };

/** Stops the parser before it has built far more than `most` values. It opens keys too, and some values twice. */
export function valueCounter(most: number, refusal: () => Error): LoadOptions['listener'] {
  let opened = 0;
  return (event) => {
    if (event === 'open' && ++opened > 3 * most) throw refusal();
  };
}

/** Its documents, less the empty ones. Throws if it is not YAML, or is too large once its aliases are expanded. */
export function loadEmbedded(text: string): unknown[] {
  const refusal = (most: string): Error => new LanguageError(`it has more than the limit of ${most}`);
  if (text.length > MOST.length) throw refusal(`${MOST.length} characters`);
  const listener = valueCounter(MOST.values, () => refusal(`${MOST.values} values`));
  const options = { ...AS_KUBECTL, maxDepth: LIMITS.nesting, maxTotalMergeKeys: MOST.values, listener };
  const documents = loadAll(text, null, options).filter((document) => document != null);
  const excess = excessOf(documents, MOST);
  if (excess) throw new LanguageError(excess);
  return documents;
}

export function loadPatch(text: string): unknown {
  const [patch, ...others] = loadEmbedded(text);
  if (others.length > 0) throw new LanguageError('it must be one document');
  return patch;
}
