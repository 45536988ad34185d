import type { Status } from '@/lib/views/status';
import type { Colour } from '../terminal';

export const GLYPHS: Readonly<Record<Status, readonly [glyph: string, colour: Colour]>> = {
  'not-started': ['○', 'dim'],
  waiting: ['◌', 'yellow'],
  running: ['●', 'blue'],
  suspended: ['‖', 'magenta'],
  succeeded: ['✔', 'green'],
  failed: ['✖', 'red'],
  error: ['!', 'red'],
  skipped: ['–', 'dim'],
  stopped: ['■', 'dim'],
};
