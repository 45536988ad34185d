'use client';
import { Dialog as Base } from '@base-ui/react/dialog';
import clsx from 'clsx';
import { X } from 'lucide-react';
import type { ReactNode } from 'react';
import { Button } from './button';

const WIDTHS = { sm: 'max-w-md', md: 'max-w-xl' };

interface DialogProps {
  /** Leave it out to show the dialog for as long as it is mounted. */
  open?: boolean;
  onClose: () => void;
  title: ReactNode;
  /** What will happen. */
  description?: ReactNode;
  /** Buttons, the main one last. */
  footer?: ReactNode;
  /** Makes the dialog a form, which a `type="submit"` button or Enter in a field sends. */
  onSubmit?: () => void;
  size?: keyof typeof WIDTHS;
  /** Stands at the right and leaves the page undimmed, for a dialog that points at something on it. */
  aside?: boolean;
  children?: ReactNode;
}

export function Dialog(props: DialogProps): ReactNode {
  const { open = true, onClose, title, description, footer, onSubmit, size = 'sm', aside, children } = props;
  return (
    <Base.Root open={open} onOpenChange={(next) => next || onClose()}>
      <Base.Portal>
        <Base.Backdrop
          className={clsx(
            'fixed inset-0 z-40 bg-scrim transition-opacity data-ending-style:opacity-0 data-starting-style:opacity-0',
            aside && 'md:bg-scrim/20',
          )}
        />
        <Base.Popup
          className={clsx('popup fixed inset-x-3 top-[10dvh] z-40 mx-auto', WIDTHS[size], aside && 'md:top-14 md:mr-0')}
        >
          <form
            className="flex max-h-[80dvh] flex-col"
            onSubmit={(event) => {
              event.preventDefault();
              onSubmit?.();
            }}
          >
            <div className="space-y-1 p-5 pr-12 pb-4">
              <Base.Title className="text-base font-semibold wrap-anywhere">{title}</Base.Title>
              {description && <Base.Description className="text-muted">{description}</Base.Description>}
            </div>
            {children && <div className="min-h-0 space-y-4 overflow-y-auto px-5 pt-1 pb-5">{children}</div>}
            {footer && <div className="flex flex-wrap items-center justify-end gap-2 border-t px-5 py-3">{footer}</div>}
            <Button variant="ghost" icon={X} aria-label="Close" onClick={onClose} className="absolute top-4 right-4" />
          </form>
        </Base.Popup>
      </Base.Portal>
    </Base.Root>
  );
}
