// What is wrong with `persistence` and `synchronization`, beyond their shape.
import type { Fault, Path } from '@/lib/language/fault';
import { type Postgresql, sslModeOf } from './database';
import type { Mode } from './mode';
import type { Config } from './schema';

/** Whether it applies, and then the fault. */
type Check = readonly [applies: unknown, severity: Fault['severity'], path: Path, message: string];

export function databaseFaults(config: Config, mode: Mode): Fault[] {
  const found = (holder: string, checks: readonly Check[]): Fault[] =>
    checks.flatMap(([applies, severity, path, message]) =>
      applies ? [{ severity, path: [holder, ...path], message }] : [],
    );
  return [
    ...found('persistence', persistenceChecks(config, mode)),
    ...found('synchronization', synchronizationChecks(config, mode)),
  ];
}

function persistenceChecks({ persistence = {} }: Config, mode: Mode): Check[] {
  const { postgresql, mysql } = persistence;
  const isRead = mysql && !postgresql;
  const onlyRead = "MySQL is only read, for Argo's archive and offloaded nodes; the history is kept in the data folder";
  return [
    ...postgresqlChecks(postgresql),
    [mysql && postgresql, 'warning', ['mysql'], 'this has no effect beside postgresql'],
    [isRead && mode === 'local', 'warning', ['mysql'], 'this has no effect in local mode'],
    [isRead && mode === 'cluster', 'warning', ['mysql'], onlyRead],
    ...Object.keys(mysql?.options ?? {}).map(
      (key): Check => [key !== 'tls', 'warning', ['mysql', 'options', key], "of the options, only 'tls' has an effect"],
    ),
  ];
}

function synchronizationChecks({ synchronization }: Config, mode: Mode): Check[] {
  if (!synchronization) return [];
  const { postgresql, mysql, controllerName, enableAPI, heartbeatSeconds, inactiveControllerSeconds } = synchronization;
  const holdsLocks = mode !== 'attach';
  const isMysql = mysql && !postgresql;
  return [
    ...postgresqlChecks(postgresql),
    [!postgresql && !mysql, 'warning', [], 'this has no effect without postgresql'],
    [mysql && postgresql, 'warning', ['mysql'], 'this has no effect beside postgresql'],
    [isMysql && holdsLocks, 'error', ['mysql'], 'locks in MySQL are not supported, and would not hold; use postgresql'],
    [isMysql && !holdsLocks, 'warning', ['mysql'], 'locks in MySQL are not read, so waits do not name their holders'],
    [enableAPI && !holdsLocks, 'warning', ['enableAPI'], 'attach mode gives the sizes of semaphores, and changes none'],
    [
      postgresql && holdsLocks && !controllerName,
      'error',
      ['controllerName'],
      'each controller that shares the database needs a name of its own; if Argo had none, let the runs that hold a lock finish first',
    ],
    [
      holdsLocks && heartbeatSeconds >= inactiveControllerSeconds,
      'error',
      ['inactiveControllerSeconds'],
      `it must be more than heartbeatSeconds (${heartbeatSeconds}), or a live controller would lose its locks`,
    ],
  ];
}

function postgresqlChecks(postgresql: Postgresql | undefined): Check[] {
  if (!postgresql) return [];
  const { ssl, sslMode, passwordSecret } = postgresql;
  const [aws, azure] = [postgresql.awsRDSToken?.enabled, postgresql.azureToken?.enabled];
  const at = (key: keyof Postgresql): Path => ['postgresql', key];
  return [
    [aws && azure, 'error', at('azureToken'), 'enable either this or awsRDSToken'],
    [!aws && !azure && !passwordSecret, 'error', at('passwordSecret'), 'it is needed unless a token is enabled'],
    [
      aws && (sslModeOf(postgresql) === 'disable' || !(ssl || sslMode)),
      'error',
      at('awsRDSToken'),
      'RDS takes a token only over TLS; set ssl: true',
    ],
    [
      ssl === false && sslMode && sslMode !== 'disable',
      'warning',
      at('sslMode'),
      'this holds although ssl is false, unlike in Argo; remove it to connect without TLS',
    ],
  ];
}
