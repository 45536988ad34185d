'use client';
import { Check, Copy } from 'lucide-react';
import { type ReactNode, useEffect, useState } from 'react';
import { IconButton } from './button';
import { toast } from './toast';

const CONFIRMATION_MS = 1500;

export function CopyButton({ text, label = 'Copy' }: { text: string | (() => string); label?: string }): ReactNode {
  const [copied, setCopied] = useState(false);
  useEffect(() => {
    if (!copied) return undefined;
    const timer = setTimeout(() => setCopied(false), CONFIRMATION_MS);
    return () => clearTimeout(timer);
  }, [copied]);

  async function copy(): Promise<void> {
    try {
      await navigator.clipboard.writeText(typeof text === 'string' ? text : text());
      setCopied(true);
    } catch {
      toast('Could not copy', { description: 'The browser allows it only on HTTPS or localhost.', failed: true });
    }
  }

  return (
    <IconButton size="sm" icon={copied ? Check : Copy} label={copied ? 'Copied' : label} onClick={() => void copy()} />
  );
}
