'use client';
import dynamic from 'next/dynamic';
import { Component, type ReactNode } from 'react';
import type { Blueprint } from '@/lib/catalog/entries';

const SpecPreview = dynamic(async () => (await import('../run/graph/spec-preview')).SpecPreview, { ssr: false });

interface Props {
  blueprint: Blueprint;
}

/**
 * Its parent must have a height. A cluster stores templates that nobody has validated; one that cannot be drawn must
 * not take down the page on which it would be fixed.
 */
export class BlueprintGraph extends Component<Props, Props & { failed: boolean }> {
  override state = { blueprint: this.props.blueprint, failed: false };

  static getDerivedStateFromError(): { failed: boolean } {
    return { failed: true };
  }

  static getDerivedStateFromProps({ blueprint }: Props, state: Props): (Props & { failed: boolean }) | null {
    return blueprint === state.blueprint ? null : { blueprint, failed: false };
  }

  override render(): ReactNode {
    const { blueprint, failed } = this.state;
    if (failed) return <p className="grid size-full place-items-center text-muted">This workflow cannot be drawn.</p>;
    return <SpecPreview spec={blueprint.spec} templates={blueprint.templates} />;
  }
}
