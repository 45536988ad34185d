export type Unsubscribe = () => void;

/** A set of listeners to one kind of event. */
export class Emitter<Event> {
  private readonly listeners = new Set<(event: Event) => void>();

  /** With `onError`, a listener that throws neither reaches the caller of `emit` nor keeps the event from the rest. */
  constructor(private readonly onError?: (error: unknown) => void) {}

  subscribe(listener: (event: Event) => void): Unsubscribe {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  emit(event: Event): void {
    for (const listener of this.listeners) {
      try {
        listener(event);
      } catch (error) {
        if (!this.onError) throw error;
        this.onError(error);
      }
    }
  }

  /** The calls that `emit` would make now, to be made later. A listener that has left by then is not called. */
  deliveries(event: Event): (() => void)[] {
    return [...this.listeners].map((listener) => () => this.listeners.has(listener) && listener(event));
  }

  clear(): void {
    this.listeners.clear();
  }
}
