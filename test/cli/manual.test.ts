import { existsSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { readJobFile } from '../../jobs/definition/job-file.ts';
import { validJob } from '../../jobs/definition/job-rules.ts';
import { ROOT, Yard } from '../support/yard.mjs';

const PAGES = [
  'README.md',
  'CONTRIBUTING.md',
  ...readdirSync(join(ROOT, 'docs'), { recursive: true }).flatMap((name) =>
    name.endsWith('.md') ? `docs/${name}` : [],
  ),
];
const textOf = (page) => readFileSync(join(ROOT, page), 'utf8');

test("the README's commands run, in their order", async () => {
  const yard = new Yard();
  symlinkSync(join(ROOT, 'examples'), yard.path('examples'));
  await yard.start('serve');
  const commands = textOf('README.md').match(/^unionyard .*/gm);
  expect(commands.length).toBeGreaterThan(5);
  for (const command of commands)
    expect(await yard.cli(...command.split(' ').slice(1)), command).toMatchObject({ code: 0 });
});

test('every job in the manual is valid', () => {
  const jobs = PAGES.flatMap((page) =>
    [...textOf(page).matchAll(/```yaml\n(.*?)```/gs)].map(([, text]) => readJobFile(text, page, validJob)),
  );
  expect(jobs.length).toBeGreaterThan(1);
});

test('every link in the manual leads to a file, and to a heading of it', () => {
  const broken = PAGES.flatMap((page) =>
    [...textOf(page).matchAll(/\]\(([^)#]*)(?:#([^)]+))?\)/g)].flatMap(([link, file, anchor]) => {
      const target = file ? join(dirname(page), file) : page;
      const anchors = () =>
        textOf(target)
          .match(/(?<=^#+ ).*/gm)
          .map((heading) => heading.toLowerCase().replaceAll(' ', '-').replaceAll('?', ''));
      return existsSync(join(ROOT, target)) && (!anchor || anchors().includes(anchor)) ? [] : `${page}: ${link}`;
    }),
  );
  expect(broken).toEqual([]);
});
