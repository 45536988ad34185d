// In their own module, so that the CLI can list them without loading the server.
export const RUNTIME_CHOICES = ['auto', 'container', 'sandbox', 'process'] as const;
export const AUTH_WAYS = ['token', 'kubernetes', 'sso', 'none'] as const;
export const LOG_LEVELS = ['debug', 'info', 'warn', 'error'] as const;

export type RuntimeChoice = (typeof RUNTIME_CHOICES)[number];
export type AuthWay = (typeof AUTH_WAYS)[number];
export type LogLevel = (typeof LOG_LEVELS)[number];
