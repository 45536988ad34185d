export { TemplatePage as default } from '@/app/_server/template-page';
export { titleByName as generateMetadata } from '@/app/_server/title';
