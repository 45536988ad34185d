import pino from 'pino';
import type { Log } from '@/controller/base/log';
import type { LogLevel } from './choices';

const STANDARD_ERROR = 2;

/** JSON lines on standard error, which leaves standard output to what a person or a script asked for. */
export function createLog(level: LogLevel): Log {
  return pino(
    {
      level,
      base: undefined,
      timestamp: pino.stdTimeFunctions.isoTime,
      formatters: { level: (label) => ({ level: label }) },
      // A library's error may carry the request that failed, credentials and all.
      serializers: { err: (error) => (error instanceof Error ? (error.stack ?? error.message) : String(error)) },
    },
    pino.destination({ dest: STANDARD_ERROR, sync: true }),
  );
}
