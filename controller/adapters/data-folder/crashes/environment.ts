import { syncBuiltinESMExports } from 'node:module';

/** What Node, the C library and OpenSSL look up for themselves, and so must still find. */
const READ_NATIVELY =
  /^(?:PATH|HOME|TE?MP|TZ|TZDIR|LANG|LOCALDOMAIN|RES_OPTIONS|(?:SQLITE_)?TMPDIR|NODE_(?:OPTIONS|EXTRA_CA_CERTS)|(?:LC|LD|UV|SSL_CERT|OPENSSL)_\w+)$/;

/**
 * Before Node 22.13 a report always lists the process's own variables. There they are moved into a plain object, in
 * which all JavaScript finds them as before, also when it starts a child process.
 */
export function keepEnvironmentOutOfReports(): void {
  if (!('excludeEnv' in process.report)) {
    const own = process.env;
    process.env = { ...own };
    syncBuiltinESMExports();
    for (const name of Object.keys(own)) if (!READ_NATIVELY.test(name)) delete own[name];
  }
  Object.assign(process.report, { excludeEnv: true });
}
