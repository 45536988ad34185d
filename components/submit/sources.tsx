'use client';
import { BookOpen, Eraser, LayoutTemplate } from 'lucide-react';
import type { ReactNode } from 'react';
import { submitTemplatePath } from '@/lib/format/paths';
import { keyText } from '@/lib/model/objects';
import { useLiveValue } from '../live/use-topic';
import { Button, IconButton } from '../ui/button';
import { Menu, MenuItem } from '../ui/menu';
import { useNavigate } from '../ui/navigation';
import { FileOpener } from './file-drop';
import { useExamples } from './requests';

/** Where a manifest can come from. */
export function Sources({ forRun, onText }: { forRun: boolean; onText: (text: string) => void }): ReactNode {
  const { data: examples } = useExamples();
  return (
    <>
      {forRun && (
        <>
          <Menu
            align="start"
            trigger={
              <Button variant="ghost" icon={BookOpen}>
                Examples
              </Button>
            }
          >
            {examples?.map(({ name, title, description, text }) => (
              <MenuItem key={name} description={description} onSelect={() => onText(text)}>
                {title}
              </MenuItem>
            ))}
          </Menu>
          <Menu
            align="start"
            trigger={
              <Button variant="ghost" icon={LayoutTemplate}>
                Templates
              </Button>
            }
          >
            <TemplateChoices />
          </Menu>
        </>
      )}
      <FileOpener onText={onText} />
      <IconButton icon={Eraser} label="Clear the editor" className="ml-auto" onClick={() => onText('')} />
    </>
  );
}

function TemplateChoices(): ReactNode {
  const navigate = useNavigate();
  const { value, fault } = useLiveValue('names', {});
  if (!value) return <p className="px-2 py-1.5 text-muted">{fault?.message ?? 'Loading…'}</p>;
  const templates = value.templates.toSorted((a, b) => a.name.localeCompare(b.name));
  if (templates.length === 0) {
    return (
      <MenuItem description="There are none yet" onSelect={() => navigate('/submit?new=template')}>
        Write a template
      </MenuItem>
    );
  }
  return templates.map((template) => (
    <MenuItem
      key={keyText(template)}
      description={template.namespace || 'cluster-wide'}
      onSelect={() => navigate(submitTemplatePath(template))}
    >
      {template.name}
    </MenuItem>
  ));
}
