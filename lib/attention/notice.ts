// What receivers are told, in words that suit each of them.
import { formatCount } from '../format/quantities';
import type { NodeId } from '../model/node';
import { type ConcernKind, concernPath, type Episode, KIND_LABELS } from './concern';

const DIGEST_LINES = 20;

/** As a webhook gets it. */
export interface Notice {
  /** The same each time that it is sent. */
  readonly id: string;
  readonly event: ConcernKind | 'cleared' | 'digest' | 'trial';
  /** Both are the same when an episode begins and when it clears. */
  readonly kind?: ConcernKind;
  readonly episode?: string;
  readonly namespace: string;
  readonly name: string;
  readonly nodeId?: NodeId;
  readonly step?: string;
  readonly title: string;
  readonly message: string;
  /** The last lines of the step's log. */
  readonly lines?: readonly string[];
  readonly url: string;
  readonly time: string;
  /** Of a digest. */
  readonly items?: readonly Notice[];
}

/** One notice on its way to one receiver. */
export interface Delivery {
  readonly id: string;
  readonly receiver: string;
  readonly notice: Notice;
  readonly createdMs: number;
  /** `failed`: it was given up. */
  readonly state: 'pending' | 'sent' | 'failed';
  /** The id of the message that carries it. It is chosen before the first attempt, so that a repeat is the same message. */
  readonly messageId?: string;
  readonly attempts: number;
  readonly attemptedMs?: number;
  readonly error?: string;
}

export interface ReceiverView {
  readonly name: string;
  readonly type: 'webhook' | 'slack' | 'email';
  readonly events: readonly ConcernKind[];
  readonly match?: string;
  readonly pending: number;
}

export interface NotificationsView {
  readonly receivers: readonly ReceiverView[];
  /** The latest, newest first. */
  readonly deliveries: readonly Delivery[];
}

/** Its id is the same for whoever makes it, so that it is stored once. */
export function newDelivery(receiver: string, notice: Notice, createdMs: number): Delivery {
  return { id: `${receiver}/${notice.id}`, receiver, notice, createdMs, state: 'pending', attempts: 0 };
}

function about(episode: Episode, baseUrl: string, nowMs: number): Omit<Notice, 'id' | 'event' | 'title' | 'message'> {
  const { id, kind, namespace, name, nodeId, step } = episode;
  const time = new Date(nowMs).toISOString();
  return { kind, episode: id, namespace, name, nodeId, step, url: baseUrl + concernPath(episode), time };
}

export function openingNotice(episode: Episode, lines: readonly string[], baseUrl: string): Notice {
  const { id, kind, namespace, name, step, cause, evidence, wayOut, openedMs } = episode;
  // The receiver was chosen by this run, and other namespaces' runs are not its business.
  const told = evidence.filter(({ namespaces = [] }) => namespaces.every((each) => each === namespace));
  return {
    id,
    event: kind,
    ...about(episode, baseUrl, openedMs),
    title: `${KIND_LABELS[kind]}: ${namespace}/${name}`,
    message: [step && step !== name ? `${step}: ${cause}` : cause, ...told.map(({ text }) => text), wayOut].join(' '),
    lines,
  };
}

export function clearingNotice(episode: Episode, reason: string, baseUrl: string, nowMs: number): Notice {
  const { id, kind, namespace, name } = episode;
  const title = `Cleared: ${namespace}/${name} (was: ${KIND_LABELS[kind].toLowerCase()})`;
  return { id: `${id}-cleared`, event: 'cleared', ...about(episode, baseUrl, nowMs), title, message: reason };
}

export function digestNotice(id: string, notices: readonly Notice[], baseUrl: string): Notice {
  const counts = new Map<string, number>();
  for (const { event, kind } of notices) {
    const label = kind && event === kind ? KIND_LABELS[kind].toLowerCase() : event;
    counts.set(label, (counts.get(label) ?? 0) + 1);
  }
  const namespaces = [...new Set(notices.map(({ namespace }) => namespace))];
  const rest = notices.length - DIGEST_LINES;
  const lines = notices.slice(0, DIGEST_LINES).map(({ title, message }) => `${title}. ${message.slice(0, 120)}`);
  return {
    id,
    event: 'digest',
    namespace: namespaces.length === 1 ? namespaces.join() : '',
    name: '',
    title: [...counts].map(([label, count]) => `${formatCount(count)} ${label}`).join(', '),
    message: [...lines, ...(rest > 0 ? [`… and ${formatCount(rest)} more`] : [])].join('\n'),
    url: `${baseUrl}/attention`,
    time: notices.at(-1)?.time ?? '',
    items: notices.map((notice) => ({ ...notice, lines: undefined })),
  };
}

export function trialNotice(id: string, sender: string, baseUrl: string, nowMs: number): Notice {
  const message = `${sender} sent this to check that messages from Headway arrive.`;
  const where = { namespace: '', name: '', url: `${baseUrl}/attention/notifications` };
  return { id, event: 'trial', ...where, title: 'A trial message', message, time: new Date(nowMs).toISOString() };
}

/** All but the title, for a person to read. */
export function noticeText({ message, lines = [], url }: Notice): string {
  return [message, lines.map((line) => `│ ${line}`).join('\n'), url].filter(Boolean).join('\n\n');
}
