import { useStore } from 'zustand';
import { type Connection, connection } from './client';

export function useConnection(): Connection {
  return useStore(connection);
}

/** Why actions are unavailable, while they are: for a Button's `disabledReason`. */
export function useOfflineReason(): string | undefined {
  return useConnection().lastUpdateMs === undefined ? undefined : 'Not connected to the server';
}
