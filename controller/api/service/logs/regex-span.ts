import { compileRegex } from '@/lib/language/regex';
import type { Line } from '@/lib/views/logs';

export function regexSpan(pattern: string, text: string): Line['span'] {
  const regex = compileRegex(pattern);
  if (!regex.test(text)) return undefined;
  const found = regex.matcher(text);
  return found.find() ? [found.start(), found.end()] : undefined;
}
