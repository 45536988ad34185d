import { expect, test } from 'vitest';
import { sslModeOf } from './database';
import { parseConfig } from './read';

const secret = { name: 'db', key: 'k' };
const server = { host: 'db', database: 'argo', userNameSecret: secret, passwordSecret: secret };
const parse = (config, mode = 'cluster') => parseConfig(JSON.stringify(config), 'c.yaml', mode);
const postgresql = (more) => ({ persistence: { postgresql: { ...server, ...more } } });
const locks = (more) => ({ synchronization: { controllerName: 'east', postgresql: server, ...more } });

test("with every key of Argo's, those without an effect are named", () => {
  const common = {
    connectionPool: { maxIdleConns: 1, maxOpenConns: 2, connMaxLifetime: '0s' },
    reconnectionConfig: { maxRetries: 5, baseDelaySeconds: 0, maxDelaySeconds: 30, retryMultiple: 2 },
    connectionTimeoutSeconds: 3,
    skipMigration: true,
    postgresql: {
      ...server,
      port: 5432,
      tableName: 'argo_workflows',
      ssl: true,
      sslMode: 'prefer',
      azureToken: { enabled: false, scope: '' },
      awsRDSToken: { enabled: true, region: 'eu-west-1' },
    },
  };
  const archive = {
    nodeStatusOffLoad: true,
    archive: true,
    archiveLabelSelector: {},
    archiveTTL: '7d',
    clusterName: 'c',
  };
  const tables = { limitTableName: 'l', stateTableName: 'locks.s', controllerTableName: 'c', lockTableName: 'k' };
  const times = { pollSeconds: 1, heartbeatSeconds: 2, inactiveControllerSeconds: 9, semaphoreLimitCacheSeconds: 0 };
  const { warnings } = parse({
    persistence: { ...common, ...archive },
    synchronization: { ...common, ...tables, ...times, controllerName: 'east', enableAPI: true },
  });
  expect(warnings.map((warning) => warning.split(': ')[2]).sort()).toEqual([
    'persistence.archiveLabelSelector',
    'persistence.connectionPool.maxIdleConns',
    'persistence.nodeStatusOffLoad',
    'persistence.reconnectionConfig',
    'persistence.skipMigration',
    'synchronization.connectionPool.maxIdleConns',
    'synchronization.lockTableName',
    'synchronization.postgresql.tableName',
    'synchronization.reconnectionConfig',
    'synchronization.semaphoreLimitCacheSeconds',
  ]);
});

test.each([
  [postgresql({ awsRDSToken: { enabled: true } }), /awsRDSToken: .*ssl: true/],
  [
    postgresql({ ssl: true, awsRDSToken: { enabled: true }, azureToken: { enabled: true } }),
    /azureToken: enable either/,
  ],
  [postgresql({ passwordSecret: undefined }), /passwordSecret: it is needed/],
  [postgresql({ tableName: 'x; DROP TABLE y' }), /tableName: expected the name of a table/],
  [{ persistence: { mysql: { ...server, options: { tls: 'custom' } } } }, /options.tls: expected one of/],
  [locks({ controllerName: undefined }), /controllerName: .*a name of its own/],
  [locks({ inactiveControllerSeconds: 60 }), /more than heartbeatSeconds/],
  [locks({ postgresql: undefined, mysql: server }), /synchronization.mysql: locks in MySQL are not supported/],
])('refuses %j', (config, message) => expect(() => parse(config)).toThrow(message));

test.each([
  ['attach', locks({ postgresql: undefined, mysql: server }), 'synchronization.mysql: locks in MySQL are not read'],
  ['attach', { persistence: { mysql: { ...server, options: { tls: 'true', loc: 'UTC' } } } }, 'mysql.options.loc'],
  ['cluster', { persistence: { mysql: server } }, 'the history is kept in the data folder'],
  ['cluster', postgresql({ ssl: false, sslMode: 'require' }), 'although ssl is false'],
])('%s mode warns of %j', (mode, config, text) => {
  expect(parse(config, mode).warnings).toEqual([expect.stringContaining(text)]);
});

test.each([
  [{}, 'disable'],
  [{ ssl: true }, 'prefer'],
  [{ ssl: true, sslMode: '' }, 'prefer'],
  [{ sslMode: 'verify-full' }, 'verify-full'],
  [{ azureToken: { enabled: true } }, 'require'],
])('%j means sslMode %s', (settings, mode) => expect(sslModeOf(settings)).toBe(mode));
