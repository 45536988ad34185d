'use client';
import { Toast } from '@base-ui/react/toast';
import { X } from 'lucide-react';
import type { ReactNode } from 'react';
import { StatusGlyph } from './status';

const manager = Toast.createToastManager();

export function toast(title: string, options: { description?: string; failed?: boolean } = {}): void {
  manager.add({ title, description: options.description, type: options.failed ? 'failed' : 'succeeded' });
}

export function Toaster(): ReactNode {
  return (
    <Toast.Provider toastManager={manager}>
      <Toast.Portal>
        <Toast.Viewport className="fixed right-4 bottom-16 z-60 flex w-80 flex-col-reverse gap-2 md:bottom-4">
          <Toasts />
        </Toast.Viewport>
      </Toast.Portal>
    </Toast.Provider>
  );
}

function Toasts(): ReactNode {
  return Toast.useToastManager().toasts.map((each) => (
    <Toast.Root key={each.id} toast={each} className="popup flex items-start gap-2.5 p-3 data-limited:hidden">
      <StatusGlyph status={each.type === 'failed' ? 'failed' : 'succeeded'} decorative className="mt-0.5" />
      <div className="min-w-0 flex-1 wrap-anywhere">
        <Toast.Title className="font-medium" />
        <Toast.Description className="text-muted" />
      </div>
      <Toast.Close aria-label="Dismiss" className="rounded-sm p-0.75 text-muted hover:text-text">
        <X aria-hidden className="size-3.5" />
      </Toast.Close>
    </Toast.Root>
  ));
}
