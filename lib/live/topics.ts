import type { AttentionList, Subject } from '../attention/concern';
import type { NotificationsView } from '../attention/notice';
import type { CatalogEntry, CatalogRow, CronRow } from '../catalog/entries';
import type { GridRun } from '../catalog/step-grid';
import type { Trends, TrendsRequest } from '../catalog/trends';
import type { ActionView, FlyteRunRow } from '../flyte/runs';
import type { CronWorkflow, WorkflowTemplate } from '../model/manifest';
import type { ObjectKey, RunKey } from '../model/objects';
import type { Facet, PhaseCounts, RunFilter, RunQuery } from '../model/run-query';
import type { RunSummary } from '../model/summary';
import type { LockState } from '../model/waits';
import type { LogAddress, LogMessage, MergedLogMessage } from '../views/logs';
import type { MergePatch } from './merge-patch';
import type { RunMessage } from './run-changes';

export interface LiveRunPage {
  /** By uid, so that a change to one row is a small patch. */
  readonly runs: Readonly<Record<string, RunSummary>>;
  readonly next?: string;
}

export interface FacetRequest extends RunFilter {
  readonly facet: Facet;
  /** Only the values that start so, and without it. */
  readonly prefix?: string;
  readonly exceptPrefix?: string;
  /** A part of the value, in any case. */
  readonly search?: string;
}

export interface FacetValues {
  /** The most frequent first. */
  readonly values: readonly { readonly value: string; readonly count: number }[];
  /** How many rarer ones were left out. */
  readonly more: number;
}

type NoParams = Record<string, never>;

/** Topics that are one value. */
interface TopicValues {
  runs: { params: RunQuery; value: LiveRunPage };
  /** Apart from the page, since counting may read every run and a page seldom does. */
  runCounts: { params: RunFilter; value: PhaseCounts };
  runFacet: { params: FacetRequest; value: FacetValues };
  /** Lists are keyed by uid. A ClusterWorkflowTemplate has the empty namespace. */
  templates: { params: NoParams; value: Readonly<Record<string, CatalogRow>> };
  /** The names of templates and schedules, which cost far less than their rows. */
  names: { params: NoParams; value: Readonly<Record<'templates' | 'crons', readonly ObjectKey[]>> };
  template: { params: ObjectKey; value: CatalogEntry<WorkflowTemplate> | 'absent' };
  trends: { params: TrendsRequest; value: Trends };
  /** With `about`, only what concerns that run or schedule. */
  attention: { params: { readonly about?: Subject }; value: AttentionList };
  /** How many episodes nobody has seen. */
  attentionCount: { params: NoParams; value: number };
  notifications: { params: NoParams; value: NotificationsView };
  /** The latest runs, newest first. */
  stepGrid: { params: RunFilter; value: readonly GridRun[] };
  crons: { params: NoParams; value: Readonly<Record<string, CronRow>> };
  cron: { params: ObjectKey; value: CatalogEntry<CronWorkflow> | 'absent' };
  locks: { params: NoParams; value: readonly LockState[] };
  flyteRuns: { params: NoParams; value: Readonly<Record<string, FlyteRunRow>> };
  /** Its actions, by name. */
  flyteRun: { params: ObjectKey; value: Readonly<Record<string, ActionView>> };
}

/** Topics with messages of their own. */
interface Sequences {
  run: { params: RunKey; message: RunMessage };
  log: { params: LogAddress; message: LogMessage };
  mergedLog: { params: LogAddress; message: MergedLogMessage };
}

/** The whole value first, then patches to `{ value }`. */
export type ValueMessage<Value> = { readonly value: Value } | { readonly patch: MergePatch };
export type ValueName = keyof TopicValues;
export type TopicValue<Name extends ValueName> = TopicValues[Name]['value'];

/** What a browser can follow. Each topic has a feed of the same name in controller/api/service/live. */
type Topics = Sequences & {
  [Name in ValueName]: { params: TopicValues[Name]['params']; message: ValueMessage<TopicValue<Name>> };
};

export type TopicName = keyof Topics;
export type TopicParams<Name extends TopicName> = Topics[Name]['params'];
export type TopicMessage<Name extends TopicName> = Topics[Name]['message'];
