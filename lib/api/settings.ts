import type { Runtime } from '../model/node';

/** An entry of the config's `links`. */
export interface ConfigLink {
  readonly name: string;
  readonly scope: string;
  readonly url: string;
  readonly target?: string;
}

/** An entry of the config's `columns`. */
export interface ConfigColumn {
  readonly name: string;
  readonly type: 'label' | 'annotation';
  readonly key: string;
}

/** What every page needs to know of the server. */
export interface DashboardSettings {
  readonly mode: 'local' | 'cluster' | 'attach';
  /** What a new run's steps will run as. */
  readonly runtime?: Runtime;
  /** Where a manifest that names no namespace goes. */
  readonly namespace: string;
  /** Unset when the server asks nobody to sign in. */
  readonly user?: string;
  /** Whether Flyte's TaskActions are shown. */
  readonly flyte?: boolean;
  readonly links: readonly ConfigLink[];
  readonly columns: readonly ConfigColumn[];
}

export interface Example {
  /** Its file's name, without the extension. */
  readonly name: string;
  readonly title: string;
  readonly description: string;
  readonly text: string;
}
